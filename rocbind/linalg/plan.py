"""A matmul that is planned once and launched many times."""

from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Unpack

from ..runtime.arrays import ArrayLike
from ..runtime.streams import StreamLike
from .launcher import Launcher, Settings
from .operands import Options, given_extras, signature_of
from .problem import Activation
from .tuning import Progress

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

ArrayT = TypeVar("ArrayT", bound=ArrayLike)


def settings_of(alpha: complex, beta: complex | None, stream: object, has_c: bool) -> Settings:
    if beta and not has_c:
        raise ValueError("beta scales c, so c must be given")
    return alpha, int(has_c) if beta is None else beta, stream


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

    __slots__ = ("_extras", "_launcher", "_settings")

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
        self._settings = settings_of(alpha, beta, stream, c is not None)
        given = {"a": a, "b": b, "out": out, **self._extras}
        self._launcher = Launcher(signature_of(given, Options(activation, dtype, compute_type)))
        self._launcher.plan(given)
        if autotune and not self.is_tuned:
            self.autotune(a, b)

    def __call__(
        self, a: ArrayT, b: ArrayLike, *, out: Any = None, **changes: Unpack[Changes]
    ) -> ArrayT:
        """Launch, and return `out` or a new array of the kind of `a`.

        `changes` replace, this once, what the plan was made with.
        """
        result: ArrayT = self._launcher.allocate(a) if out is None else out
        checked = self._launcher.checked
        if (
            changes
            or self._extras
            or checked is None
            or checked.settings is not self._settings
            or not checked.replay.shortcut(a, b, result)
        ):
            self._launch([a, b, result], **changes)
        return result

    def _launch(
        self,
        arrays: list[Any],
        *,
        c: ArrayLike | None = None,
        alpha: complex | None = None,
        beta: complex | None = None,
        bias: ArrayLike | None = None,
        a_scale: ArrayLike | None = None,
        b_scale: ArrayLike | None = None,
        stream: StreamLike | None = None,
    ) -> None:
        if c is None and bias is None and a_scale is None and b_scale is None:
            arrays += self._extras.values()
        else:
            arrays += self._extras_with(given_extras(c, bias, a_scale, b_scale))
        settings = self._settings
        if not (alpha is None and beta is None and stream is None):
            settings = self._settings_with((alpha, beta, stream))
        if not self._launcher.launch_quickly(arrays, settings):
            self._launcher.launch(arrays, settings)

    def _settings_with(self, given: Settings) -> Settings:
        pairs = zip(given, self._settings, strict=True)
        alpha, beta, stream = (old if new is None else new for new, old in pairs)
        return settings_of(alpha, beta, stream, "c" in self._extras)

    def _extras_with(self, given: dict[str, Any]) -> list[Any]:
        for name in sorted(given.keys() - self._extras.keys()):
            raise TypeError(f"{name} cannot be given, as the plan was made without it")
        return list((self._extras | given).values())

    def autotune(self, a: ArrayLike, b: ArrayLike, *, progress: Progress | None = None) -> None:
        """Time the library's candidates on these arrays, which are only read, and keep the best.

        `progress(done, total)` is called after each timing. Without it, a long run reports to
        standard error.
        """
        self._launcher.tune({"a": a, "b": b, **self._extras}, progress)

    @property
    def is_tuned(self) -> bool:
        """Whether its algorithm was timed, in this process or in one whose results were loaded."""
        return self._launcher.is_tuned

    @property
    def workspace_bytes(self) -> int:
        """The scratch memory that the plan owns."""
        return self._launcher.workspace_bytes

    def __repr__(self) -> str:
        return f"<Matmul {self._launcher.signature.problem}>"
