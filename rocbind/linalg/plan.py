"""A matmul that is planned once and launched many times."""

from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, TypeVar, Unpack

from ..runtime.arrays.streams import StreamLike
from ..runtime.arrays.views import ArrayLike
from ..runtime.launch.cache import PlanCache
from .operands import Options, given_extras, signature_of
from .problem import Activation
from .product import Product, Scalars, choose, launch_first, tune
from .tuning import Progress

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

ArrayT = TypeVar("ArrayT", bound=ArrayLike)
_Settings: TypeAlias = tuple[tuple[Any, ...], Scalars, Any]  # the extras, scalars and stream


def scalars_of(alpha: complex, beta: complex | None, has_c: bool) -> Scalars:
    if beta and not has_c:
        raise ValueError("beta scales c, so c must be given")
    return alpha, int(has_c) if beta is None else beta


class Changes(TypedDict, total=False):
    c: ArrayLike | None
    alpha: complex | None
    beta: complex | None
    bias: ArrayLike | None
    a_scale: ArrayLike | None
    b_scale: ArrayLike | None
    stream: StreamLike | None


class Matmul:
    """`activation(alpha * a @ b + beta * c + bias)`, for arrays that lie like the ones given.

    The arguments are those of `matmul`, but nothing is computed. The plan keeps all of them but
    `a`, `b` and `out`, as the defaults of its calls.
    """

    __slots__ = ("_choice", "_defaults", "_extras", "_products", "_signature")

    def __init__(
        self,
        a: ArrayLike,
        b: ArrayLike,
        *,
        out: ArrayLike | None = None,
        c: ArrayLike | None = None,
        alpha: complex = 1,
        beta: complex | None = None,
        bias: ArrayLike | None = None,
        activation: Activation | None = None,
        a_scale: ArrayLike | None = None,
        b_scale: ArrayLike | None = None,
        dtype: "DTypeLike | object" = None,
        compute_type: str | None = None,
        stream: StreamLike | None = None,
        autotune: bool = False,
    ) -> None:
        self._extras = given_extras(c, bias, a_scale, b_scale)
        self._defaults = (*self._extras.values(),), scalars_of(alpha, beta, c is not None), stream
        given = {"a": a, "b": b, "out": out, **self._extras}
        self._signature = signature_of(given, Options(activation, dtype, compute_type))
        self._choice = choose(self._signature, given)
        self._products: PlanCache[Product] = PlanCache(2)  # by whether `out` is None
        if autotune and not self.is_tuned:
            self.autotune(a, b)

    def __call__(
        self, a: ArrayT, b: ArrayLike, *, out: Any = None, **changes: Unpack[Changes]
    ) -> ArrayT:
        """Launch, and return `out` or a new array of the kind of `a`.

        `changes` replace, this once, what the plan was made with.
        """
        extras, scalars, stream = self._changed(**changes) if changes else self._defaults
        products = self._products
        for plan, allocate, _ in products.get(out is None, ()):
            result: ArrayT = allocate() if out is None else out
            if plan.launch((a, b, result) + extras, scalars, stream):  # noqa: RUF005, which is slower
                return result
        given = {"a": a, "b": b, "out": out, **dict(zip(self._extras, extras, strict=True))}
        result, product = launch_first(self._signature, self._choice, given, scalars, stream)
        if product is not None:
            products.add(out is None, product)
        return result

    def _changed(
        self,
        *,
        c: ArrayLike | None = None,
        alpha: complex | None = None,
        beta: complex | None = None,
        bias: ArrayLike | None = None,
        a_scale: ArrayLike | None = None,
        b_scale: ArrayLike | None = None,
        stream: StreamLike | None = None,
    ) -> _Settings:
        given = given_extras(c, bias, a_scale, b_scale)
        for name in sorted(given.keys() - self._extras.keys()):
            raise TypeError(f"{name} cannot be given, as the plan was made without it")
        _, (old_alpha, old_beta), old_stream = self._defaults
        alpha, beta = old_alpha if alpha is None else alpha, old_beta if beta is None else beta
        scalars = scalars_of(alpha, beta, "c" in self._extras)
        return (
            (*(self._extras | given).values(),),
            scalars,
            old_stream if stream is None else stream,
        )

    def autotune(self, a: ArrayLike, b: ArrayLike, *, progress: Progress | None = None) -> None:
        """Time the library's candidates on these arrays, which are only read, and keep the best.

        `progress(done, total)` is called after each timing. Without it, a long run reports to
        standard error.
        """
        self._choice = tune(self._signature, {"a": a, "b": b, **self._extras}, progress)
        self._products = PlanCache(2)

    @property
    def is_tuned(self) -> bool:
        """Whether its algorithm was timed, in this process or in one whose results were loaded."""
        return self._choice.is_tuned

    @property
    def workspace_bytes(self) -> int:
        """The scratch memory that each launch takes."""
        return getattr(self._choice.candidate, "workspace_size", 0)

    def __repr__(self) -> str:
        return f"<Matmul {self._signature.problem}>"
