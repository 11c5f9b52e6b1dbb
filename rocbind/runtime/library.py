"""A C library, its releases and its functions, all resolved on first use."""

import ctypes
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from importlib import import_module
from threading import RLock
from typing import Any, NamedTuple

from ..errors import StatusError, UnsupportedError
from . import loader
from .enums import Enum

Version = tuple[int, ...]


class Status(NamedTuple):
    """How a library reports failure."""

    success: tuple[int, ...]
    enum: str = ""  # the name of the wrapped enum
    text: str = ""  # the C function that describes a status


class VersionQuery(NamedTuple):
    """The C function that tells a library's version: in parts, or as one number to divide."""

    function: str
    divisors: tuple[int, ...] = ()


class Library:
    """One shared library. Nothing is loaded until a function is called."""

    def __init__(
        self,
        package: str,
        title: str,
        search: loader.Search,
        *,
        releases: Mapping[str, Version],
        version: VersionQuery | None = None,
        status: Status | None = None,
        platform: str = "",
    ) -> None:
        self.package = package.removesuffix("._library")
        self.title = title
        self.search = search
        self.releases = releases
        self.status = status
        self.platform = platform
        self.functions: dict[str, Function] = {}
        self._version_query = version
        # Held from a call's first check until C returns, so that no other thread can close or
        # change an object in between.
        self.lock = RLock()
        os.register_at_fork(after_in_child=self._renew_lock)

    def _renew_lock(self) -> None:
        self.lock = RLock()

    def function(
        self,
        name: str,
        restype: Any,
        argtypes: Sequence[Any],
        *,
        symbol: str = "",
        since: str = "",
        removed: str = "",
    ) -> "Function":
        function = Function(self, name, restype, argtypes, symbol or name, since, removed)
        self.functions[name] = function
        return function

    @cached_property
    def found(self) -> loader.Found:
        return loader.load(self.package.rpartition(".")[2], self.title, self.search)

    @cached_property
    def version(self) -> Version:
        """The version that the loaded library reports; empty if it cannot tell."""
        query = self._version_query
        if query is None:
            return ()
        function = self.functions[query.function]
        outputs = [pointer._type_() for pointer in function.argtypes]
        returned = self.found.library[function.symbol](*map(ctypes.byref, outputs))
        if outputs and self.status and returned not in self.status.success:
            return ()
        parts = [each.value for each in outputs] or [returned]
        for divisor in query.divisors:
            parts[-1:] = divmod(parts[-1], divisor)
        version = tuple(parts)
        if version > max(self.releases.values()) > ():
            warnings.warn(
                f"{self.title} {_dotted(version)} is newer than any release that these bindings "
                f"know; they treat it as {list(self.releases)[-1]}",
                stacklevel=2,
            )
        return version

    @cached_property
    def release(self) -> str:
        """The known release that the loaded library is treated as."""
        names = list(self.releases)
        if not self.version:
            return names[-1]
        reached = [name for name in names if () < self.releases[name] <= self.version]
        return reached[-1] if reached else names[0]

    def describe_loaded(self) -> str:
        if not self.version:
            return f"{self.title} at {self.found.library._name}"
        own = _dotted(self.version)
        if self.releases[self.release] == self.version and not self.release.startswith(own):
            return f"{self.title} {self.release} (version {own})"
        return f"{self.title} {own}"

    def require(self, feature: str, since: str, removed: str) -> None:
        """Refuse a feature that came after the loaded release, or went before it."""
        if not self.version:
            return
        position = list(self.releases).index
        if since and position(self.release) < position(since):
            needed = f"{self.title} {since} or later"
        elif removed and position(self.release) >= position(removed):
            needed = f"a {self.title} before {removed}"
        else:
            return
        raise UnsupportedError(feature, needed, self.describe_loaded())

    def status_error(self, function: str, status: int) -> StatusError:
        assert self.status is not None
        text = self.functions[self.status.text](status) if self.status.text else None
        if self.status.enum:
            statuses: type[Enum] = getattr(import_module(self.package), self.status.enum)
            status = statuses._from_c(status)
        return StatusError(function, status, (text or b"").decode(errors="replace"))


class Function:
    """A C function. Calling it is the raw call: arguments are typed, and nothing is checked."""

    def __init__(
        self,
        library: Library,
        name: str,
        restype: Any,
        argtypes: Sequence[Any],
        symbol: str,
        since: str,
        removed: str,
    ) -> None:
        self.library = library
        self.__name__ = name
        self.restype = restype
        self.argtypes = tuple(argtypes)
        self.symbol = symbol
        self.since = since
        self.removed = removed
        self.success = library.status.success if library.status else ()

    def __repr__(self) -> str:
        return f"<C function {self.__name__}>"

    def resolve(self, argtypes: Sequence[Any] | None) -> Callable[..., Any]:
        """A ctypes function of its own. With no `argtypes` it is fastest, and converts nothing."""
        library = self.library
        library.require(self.__name__, self.since, self.removed)
        try:
            function = library.found.library[self.symbol]
        except AttributeError:
            needed = f"a {library.title} that exports it"
            raise UnsupportedError(self.__name__, needed, library.describe_loaded()) from None
        function.restype = self.restype
        if argtypes is not None:
            function.argtypes = argtypes
        return function

    @cached_property
    def _typed(self) -> Callable[..., Any]:
        return self.resolve(self.argtypes)

    @cached_property
    def plain_argtypes(self) -> tuple[Any, ...]:
        """The argument types with every pointer as `void*`, which also takes device addresses."""
        pointers = (ctypes._Pointer, ctypes.CFUNCTYPE(None).__mro__[1], ctypes.c_char_p)
        return tuple(
            ctypes.c_void_p if issubclass(each, pointers) else each for each in self.argtypes
        )

    @cached_property
    def call(self) -> Callable[..., Any]:
        """The function as wrappers call it, once they have checked its arguments."""
        return self.resolve(self.plain_argtypes)

    @cached_property
    def bare(self) -> Callable[..., Any]:
        """The function for arguments that already have their C types."""
        return self.resolve(None)

    def __call__(self, *arguments: Any) -> Any:
        return self._typed(*arguments)

    def check(self, *arguments: Any) -> None:
        """Call the function, and raise `StatusError` unless it succeeds."""
        status = self.call(*arguments)
        if status not in self.success:
            raise self.library.status_error(self.__name__, status)

    def release(self, pointer: object) -> None:
        """Call a destroy function, which in some libraries returns nothing."""
        if self.restype is None:
            self.call(pointer)
        else:
            self.check(pointer)


def _dotted(version: Version) -> str:
    return ".".join(map(str, version))
