"""Attention: cuDNN's fused kernels where they fit, and otherwise two products and a softmax."""

from collections import deque
from collections.abc import Iterator
from copy import copy
from math import prod
from typing import Any, cast

from ..kernels.elements import compute
from ..kernels.rows import along
from ..kernels.stages import Reduction, largest, total
from ..runtime.arrays.streams import StreamLike
from ..runtime.launch.series import Part
from .arguments import broadcast, broadcasts_to, flag, floating, of_type, real, require, share
from .fused_attention import MOST_SCORES, try_attention
from .operations import Operation, apply
from .products import multiply
from .randomness import kept_share, new_seed
from .recording import Recorder
from .views import PartT, ranked, split, strides_like, transposed

_recent = deque[tuple[tuple[int, ...], int]](maxlen=64)


class _Attention:
    """The checked arguments of a call."""

    def __init__(
        self,
        q: Part,
        k: Part,
        v: Part,
        mask: Part | None,
        seed: Part | None,
        p: Any,
        is_causal: Any,
        scale: Any,
        is_grouped: Any,
    ) -> None:
        floating(query=q, key=k, value=v)
        of_type(mask, "attn_mask", "bool", q.dtype, "float32")
        least = 2 + flag(is_grouped, "enable_gqa")
        for name, each in {"query": q, "key": k, "value": v}.items():
            require(len(each.shape) >= least, f"{name} must have at least {least} axes")
        require(q.shape[-1] == k.shape[-1], f"key must have the last size of query, {q.shape[-1]}")
        require(k.shape[-2] == v.shape[-2], f"value must have the {k.shape[-2]} steps of key")
        require(
            not (flag(is_causal, "is_causal") and mask), "give attn_mask or is_causal, not both"
        )
        batches = [each.shape[:-2] for each in (q, k, v)]
        self._shared_heads = k.shape[-3] if is_grouped and k.shape[-3] != q.shape[-3] else 0
        if is_grouped:
            require(
                k.shape[-3] == v.shape[-3], "value with other heads than key is not implemented"
            )
            require(
                not self._shared_heads or q.shape[-3] % k.shape[-3] == 0,
                "the heads of key must divide those of query",
            )
            batches = [(*each[:-1], q.shape[-3]) for each in batches]
        self.rows = (*broadcast("query, key and value", *batches), q.shape[-2])
        broadcasts_to(mask, "attn_mask", (*self.rows, k.shape[-2]))
        self.q, self.k, self.v, self.mask, self.seed = q, k, v, mask, seed
        self.first = 0  # the place of its first query, if it is a turn of a longer call
        self.p, self.is_causal = share(p, "dropout_p"), is_causal
        self.scale = max(q.shape[-1], 1) ** -0.5 if scale is None else real(scale, "scale")

    def seen(self, part: PartT) -> PartT:
        """With all batch axes, and the heads that share keys on an axis of their own."""
        rank = len(self.rows) + 1
        part = ranked(part, rank)
        return split(part, rank - 3, self._shared_heads) if self._shared_heads else part

    def turns(self) -> list["_Attention"]:
        """The same for a few queries at a time, which bounds the memory of the scores."""
        *batch, queries = self.rows
        count = max(MOST_SCORES // max(prod(batch) * self.k.shape[-2], 1), 1)
        turns = [copy(self) for _ in range(0, queries or 1, count)]
        for at, each in enumerate(turns):
            each.first, each.rows = at * count, (*batch, min(count, queries - at * count))
            each.q, each.mask = each.own(self.q), each.own(self.mask)
        return turns

    def own(self, part: PartT) -> PartT:
        """This turn's share of an array that has an item for each query, or one for all."""
        if part is None or not _has_steps(part):
            return part
        return cast(PartT, part.cut(-2, self.first, self.rows[-1]))

    def per_score(self, steps: Recorder, dtype: str) -> Part:
        return self.seen(steps.scratch(dtype, (*self.rows, self.k.shape[-2])))

    def product(self, steps: Recorder, out: Part, a: Part, b: Part) -> Part:
        """`a` is broadcast to the batch of `out`."""
        shape = (*out.shape[:-2], *a.shape[-2:])
        strides = [step * (own > 1) for own, step in zip(a.shape, a.layout.strides, strict=True)]
        return multiply(steps, out, a if a.shape == shape else a.seen_as(shape, strides), b)

    def softmax(self, steps: Recorder) -> tuple[dict[str, Reduction | str], str, dict[str, Any]]:
        """Record the scores. Return the stages, the formula and the values of their softmax."""
        q, k, mask, seed = (
            self.seen(self.q),
            self.seen(self.k),
            self.seen(self.mask),
            self.seen(self.seed),
        )
        scores = self.product(steps, self.per_score(steps, "float32"), q, transposed(k))
        score = "scores * scale"
        if self.is_causal:
            score = f"(position > first + row % queries ? -infinity() : {score})"
        elif mask:
            score += " + (mask ? 0 : -infinity())" if mask.dtype == "bool" else " + mask"
        stages: dict[str, Reduction | str] = {"top": largest(score)}
        stages |= {"whole": total(f"quick_exp({score} - top)"), "factor": "1 / whole"}
        values = {"scores": scores, "mask": mask, "seed": seed}
        numbers = {"scale": self.scale, "p": self.p, "queries": self.rows[-1], "keys": k.shape[-2]}
        numbers |= {"first": self.first, "rows_before": self.first * prod(self.rows[:-1])}
        # A row that is wholly masked gives zeros.
        return (
            stages,
            f"(top == -infinity() ? 0 : quick_exp({score} - top) * factor)",
            values | numbers,
        )

    @property
    def kept(self) -> str:
        return kept_share("(rows_before + row) * keys + position") if self.seed else "1"


def _has_steps(part: Part) -> bool:
    return len(part.shape) > 1 and part.shape[-2] > 1


def _is_fusable(steps: Recorder, it: _Attention) -> bool:
    q, k, v = it.q, it.k, it.v
    is_plain = steps.backend.is_cuda and not it.seed and q.dtype != "float32" and it.scale > 0
    are_alike = {len(q.shape), len(k.shape), len(v.shape)} == {4} and k.shape[:3] == v.shape[:3]
    are_whole = q.shape[:-1] == it.rows and all(q.shape + v.shape) and k.shape[-2] > 1
    return is_plain and are_alike and are_whole


def _has_grown(it: _Attention) -> bool:
    """Whether it decodes with one key more than a recent call. cuDNN takes 50 ms a length."""
    _recent.append((it.rows, keys := it.k.shape[-2]))
    return it.rows[-1] == 1 and (it.rows, keys - 1) in [*_recent]


def _forward(steps: Recorder, *arguments: Any) -> Iterator[None]:
    it = _Attention(*arguments)
    shape = (*it.rows, it.v.shape[-1])
    is_like = it.q.shape[:-1] == it.rows and it.q.layout.strides[-1] == 1
    y = steps.output(it.q.dtype, shape, strides_like(shape, it.q) if is_like else None)
    logarithms = [steps.output("float32", (*it.rows, 1))] if steps.is_saving else []
    yield
    given = [it.q, it.k, it.v], it.mask, it.scale, it.is_causal
    may_fuse = _is_fusable(steps, it) and (steps.is_saving or not _has_grown(it))
    if may_fuse and try_attention(steps, *given, [y, *logarithms]):
        return
    for turn in steps.sharing_scratch(it.turns()):
        stages, formula, values = turn.softmax(steps)
        shares = turn.per_score(steps, it.q.dtype)
        results = [(shares, f"{formula} * {it.kept}")]
        # Only cuDNN's gradient reads these. It shifts a mask, so ours must not pass for its own.
        logarithm = "infinity() * 0" if it.mask else "top + logf(whole)"
        results += [(it.seen(turn.own(each)), logarithm) for each in logarithms]
        along(steps, [len(shares.shape) - 1], stages, results, **values)
        multiply(steps, it.seen(turn.own(y)), shares, it.seen(it.v))


def _backward(steps: Recorder, dy: Part, *arguments: Any) -> Iterator[None]:
    it = _Attention(*arguments)
    dq, dk, dv, dmask = steps.gradients(it.q, it.k, it.v, it.mask)
    yield
    given = [it.q, it.k, it.v], it.mask, it.scale, it.is_causal
    if _is_fusable(steps, it) and not dmask and try_attention(steps, *given, [dq, dk, dv], dy):
        return
    if len(turns := it.turns()) == 1:
        _compose_backward(steps, it, dy, dq, dk, dv, dmask)
        return
    # Every turn adds to these gradients.
    shared = [each for each in (dk, dv, None if dmask and _has_steps(dmask) else dmask) if each]
    sums, terms = ({e: steps.scratch("float32", e.shape) for e in shared} for _ in range(2))
    for turn in steps.sharing_scratch(turns):
        written = terms if turn.first else sums
        targets = [e and (written.get(e) or turn.own(e)) for e in (dq, dk, dv, dmask)]
        _compose_backward(steps, turn, turn.own(dy), *targets)
        for each in shared if turn.first else ():
            target = each if turn is turns[-1] else sums[each]
            compute(steps, target, "before + term", before=sums[each], term=terms[each])


def _compose_backward(steps: Recorder, it: _Attention, dy: Part, *targets: Part | None) -> None:
    *gradients, dmask = targets
    stages, formula, values = it.softmax(steps)
    dy, q, k, v = map(it.seen, (dy, it.q, it.k, it.v))
    values["dshares"] = it.product(steps, it.per_score(steps, "float32"), dy, transposed(v))
    stages["expected"] = total(f"{formula} * {it.kept} * dshares")
    shares, dscores = (it.per_score(steps, q.dtype) for _ in range(2))
    unscaled = it.per_score(steps, "float32") if dmask else None
    slope = f"{formula} * ({it.kept} * dshares - expected)"
    results = [(shares, f"{formula} * {it.kept}"), (dscores, f"{slope} * scale"), (unscaled, slope)]
    along(steps, [len(shares.shape) - 1], stages, results, **values)
    if unscaled:
        steps.sum_into(it.seen(dmask), unscaled)
    factors = (dscores, k), (transposed(dscores), q), (transposed(shares), dy)
    for target, (a, b) in zip(map(it.seen, gradients), factors, strict=True):
        if target and target.shape[:-2] == a.shape[:-2]:
            multiply(steps, target, a, b)
        elif target:
            whole = steps.scratch("float32", (*a.shape[:-2], *target.shape[-2:]))
            steps.sum_into(target, multiply(steps, whole, a, b))


_ATTENTION = Operation(
    "attention", "query key value attn_mask seed", _forward, _backward,
    required=3, differentiable=4, uncopied=["seed"], autocast="narrow", saves_result=True,
    uses_library_on=["cuda"],
)  # fmt: skip


def scaled_dot_product_attention(
    query: Any,
    key: Any,
    value: Any,
    attn_mask: Any = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
    out: Any = None,
    stream: StreamLike | None = None,
    autotune: bool = False,
) -> Any:
    arrays = query, key, value, attn_mask, new_seed(query, stream) if dropout_p else None
    settings = dropout_p, is_causal, scale, enable_gqa
    return apply(_ATTENTION, arrays, settings, out, stream, autotune)[0]
