"""Attention, as the pattern of products and pointwise operations that cuDNN's engines know."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from rocbind.runtime.packages import packed, require

from . import BackendDescriptorType as Type
from . import PointwiseMode as Mode
from . import ReduceTensorOp, raw
from ._node_rules import GraphTensor, Operand, broadcast
from ._operation_rules import ImageOperations

Bias: TypeAlias = "GraphTensor | Sequence[GraphTensor] | None"


def _terms(bias: Bias) -> list[GraphTensor]:
    return [] if bias is None else [*bias] if isinstance(bias, Sequence) else [bias]


class Attention(ImageOperations):
    _varies = False  # from run to run, on any engine
    _fault = ""  # why no engine may be taken

    def _require_vectors(self, **tensors: GraphTensor) -> None:
        """The kernels load 16 bytes at a time, and do not check that they can."""
        for name, each in tensors.items():
            is_input = each._is_given and len(each.shape) == 4
            require(is_input, f"{name} must be an input of (batch, heads, steps, vector)", it=each)
            assert each._place is not None
            steps = (each.shape[3], *each.strides[:3], self._parameters[each._place].alignment // 2)
            is_aligned = each.strides[3] == 1 and not any(step % 8 for step in steps)
            message = f"Each vector of {name} must be dense, of a multiple of 8 items, and aligned"
            require(is_aligned, message, it=each)

    def _scores(
        self,
        q: GraphTensor,
        k: GraphTensor,
        v: GraphTensor,
        scale: Operand | None,
        bias: Bias,
    ) -> tuple[GraphTensor, GraphTensor, GraphTensor]:
        """Gives the scores, the transposed keys and the scale."""
        self._own(q=q, k=k, v=v)
        self._require_vectors(q=q, k=k, v=v)
        fit = q.shape[0] == k.shape[0] and q.shape[3] == k.shape[3] and k.shape[:3] == v.shape[:3]
        fit &= q.shape[1] % k.shape[1] == 0 and q.dtype == k.dtype == v.dtype
        require(fit, "q, k and v do not fit each other", q=q, k=k, v=v)
        factor = self._operand(q.shape[-1] ** -0.5 if scale is None else scale, 4, "scale")
        require(factor.shape == (1, 1, 1, 1), "scale must be one number", scale=factor)
        keys = k.transpose()
        scores = self._product(q, keys, q.shape[:2]) * factor
        for each in _terms(bias):
            self._own(bias=each)
            fits = broadcast([scores.shape, each.shape]) == scores.shape and each._is_given
            require(fits, f"bias must be an input that broadcasts to {scores.shape}", bias=each)
            message = "bias must have several rows or columns, or the kernels misread it"
            require(each.shape[2:] != (1, 1), message, bias=each)
            scores += each
        return scores, keys, factor

    def _causal(self, scores: GraphTensor) -> GraphTensor:
        row, column = (
            self.pointwise(Mode.GEN_INDEX, scores, dtype="int32", axis=e) for e in (2, 3)
        )
        is_seen = self.pointwise(Mode.CMP_GE, row, column)
        return self.pointwise(Mode.BINARY_SELECT, scores, float("-inf"), is_seen)

    def _within(self, scores: GraphTensor) -> GraphTensor:
        """Hide the places past the last key, where a kernel's exponentials could overflow."""
        column = self.pointwise(Mode.GEN_INDEX, scores, dtype="int32", axis=3)
        keys = self._operand(scores.shape[3], 4, "keys", "int32")
        is_key = self.pointwise(Mode.CMP_LT, column, keys)
        return self.pointwise(Mode.BINARY_SELECT, scores, float("-inf"), is_key)

    def attention(
        self,
        q: GraphTensor,
        k: GraphTensor,
        v: GraphTensor,
        *,
        scale: Operand | None = None,
        bias: Bias = None,
        causal: bool = False,
    ) -> tuple[GraphTensor, GraphTensor]:
        """Gives `softmax(scale * q @ k.T + bias) @ v`, and the statistics that its gradient needs.

        The inputs are (batch, heads, steps, vector). `k` and `v` may have fewer heads than `q`.
        Several biases are added in turn. Scores are rounded to float32, so the largest of each
        row must be within about 100,000 of 0, or minus infinity.
        """
        scores, _, _ = self._scores(q, k, v, scale, bias)
        scores = self._causal(scores) if causal else scores
        largest = self.reduction(ReduceTensorOp.MAX, scores, [3])
        powers = self.pointwise(Mode.EXP, scores - largest)
        total = self.reduction(ReduceTensorOp.ADD, powers, [3])
        statistics = largest + self.pointwise(Mode.LOG, total)
        statistics._is_stored, statistics.strides = True, packed(statistics.shape)
        shares = self.pointwise(Mode.DIV, powers, total, dtype=q.dtype)
        return self._product(shares, v, q.shape[:2]), statistics

    def _transposed(self, x: GraphTensor, dtype: str) -> GraphTensor:
        y = self.result((*x.shape[:2], x.shape[3], x.shape[2]), dtype)
        y.strides = (*x.strides[:2], x.strides[3], x.strides[2])
        self.operation(Type.OPERATION_RESHAPE_DESCRIPTOR, xdesc=x, ydesc=y)
        return y

    def _over_heads(self, left: GraphTensor, right: GraphTensor, model: GraphTensor) -> GraphTensor:
        """The gradient of keys or values, summed over the heads of queries that share them."""
        full = self._product(self._transposed(left, model.dtype), right, left.shape[:2])
        if full.shape == model.shape:
            return full
        full.dtype = model.dtype
        return self._reduced(ReduceTensorOp.ADD, full, model.shape)

    def attention_backward(
        self,
        do: GraphTensor,
        q: GraphTensor,
        k: GraphTensor,
        v: GraphTensor,
        o: GraphTensor,
        statistics: GraphTensor,
        *,
        scale: Operand | None = None,
        bias: Bias = None,
        causal: bool = False,
    ) -> tuple[GraphTensor, GraphTensor, GraphTensor]:
        """Gives `dq, dk, dv`, from what `attention` was given and has given."""
        self._own(do=do, q=q, v=v, o=o, statistics=statistics)
        self._require_vectors(do=do, o=o)
        rows = (*q.shape[:-1], 1)
        for name, each in {"do": do, "o": o}.items():
            fits = each.shape == (*rows[:-1], *v.shape[-1:])
            require(fits and each.dtype == q.dtype, f"{name} must be like attention's result")
        fits = statistics.shape == rows and statistics.dtype == "float32"
        require(fits, f"statistics must be float32 {rows}", statistics=statistics)
        if k.shape[2] % 128 and raw.cudnnGetVersion.call() <= 91500:
            self._fault = "Up to 9.15.0, the gradient of attention needs a multiple of 128 keys"
        products = do * o
        products.strides = packed(products.shape)
        expected = self.reduction(ReduceTensorOp.ADD, products, [3]) * 1.0
        expected._is_stored = True
        scores, keys, factor = self._scores(q, k, v, scale, bias)
        for each in _terms(bias):  # the kernels would read past it
            message = "For a gradient, bias must have a row for each of several queries"
            require(each.shape[2] == q.shape[2] > 1, message, bias=each)
        scores -= statistics
        scores = self._within(scores) if k.shape[2] % 128 else scores
        shares = self.pointwise(Mode.EXP, self._causal(scores) if causal else scores)
        dv = self._over_heads(shares, do, v)
        dscores = (self._product(do, v.transpose(), rows[:2]) - expected) * shares * factor
        dk = self._over_heads(dscores, q, k)
        summed = self._product(dscores, self._transposed(keys, k.dtype), rows[:2])
        summed._is_stored = self._varies = True  # with atomics, of which its engines have no note
        return self.pointwise(Mode.IDENTITY, summed), dk, dv
