"""Corrections of RNNs, dropout and the CTC loss."""

from rocbind.kernels.preparing import LONGEST_TABLE, Correction, compute
from rocbind.runtime.packages import layout_of

from . import RNNBaseLayout, TensorDescriptor


def with_new_states(steps: Correction) -> None:
    """MIOpen never advances its generators. Any words are a state of one, so all are scrambled."""
    from . import DropoutDescriptor

    count = DropoutDescriptor.get_states_size(steps.given["handle"]) // 4
    words = steps.kept("states", "uint32", (count,))
    compute(steps, words, "scrambled(words + Real(index) + 1)", words=words)
    steps.again()


def with_zeros_after_sequences(steps: Correction) -> None:
    """MIOpen leaves the padding as it was, or copies stale scratch into it."""
    name = "dx" if steps.has("dx") else "y"
    result, described = steps[name], steps.given[name].descriptor
    outer, inner = "index / Index(width) / Index(size)", "index / Index(width) % Index(size)"
    is_by_steps = described._layout == RNNBaseLayout.SEQ_MAJOR_PADDED
    step, sequence = (outer, inner) if is_by_steps else (inner, outer)
    place = f"{sequence} - Index(first)"  # unsigned, so it is large for earlier sequences
    formula = f"{place} < Index(count) && {step} >= table[{place}] ? 0 : old"
    steps.again()
    for first in range(0, described._batch_size, LONGEST_TABLE):
        table = described._sequence_lens[first : first + LONGEST_TABLE]
        sizes = {"size": result.shape[1], "width": result.shape[2], "count": len(table)}
        compute(steps, result, formula, old=result, table=table, first=first, **sizes)


def with_zeros_after_steps(steps: Correction) -> None:
    name = "dx" if "dx" in steps.given else "y"
    each = steps.given[f"{name}_steps"]
    first = TensorDescriptor._of_(each[0], name)
    layout = layout_of(first._dtype, (len(each), *first._shape), None)
    compute(steps, steps.part_of(steps.given[name], layout), "0")
    steps.again()


def zeroed_ctc_gradients(steps: Correction) -> None:
    compute(steps, steps["gradients"], "0")
    steps.again()


def after_the_stream(steps: Correction) -> None:
    steps.wait()
    steps.again()
