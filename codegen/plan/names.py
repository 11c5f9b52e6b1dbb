"""The rules by which C names become Python names."""

import builtins
import keyword
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from ..model.builtin_types import BUILTIN_TYPES
from ..spec.document import At
from ..spec.schema import LibrarySpec

_WORD = re.compile(r"\d+[a-z]+(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+(?:\d+(?![a-z\d]))?|\d+")

_CTYPES = {"c_void_p", "c_char_p", *(each.ctype for each in BUILTIN_TYPES.values())}
# What generated code refers to by a name that a spec could give. All else starts with _.
IN_EVERY_FUNCTION = frozenset({"self", "cls", "raw", "call", "library", "byref", *_CTYPES})
IN_EVERY_CLASS = frozenset(
    {"close", "closed", "as_raw", "from_raw", "from_array", "bind", "raw", "overload", *_CTYPES}
)
IN_EVERY_MODULE = frozenset(
    {"Any", "Callable", "Mapping", "NamedTuple", "PathLike", "Self", "Sequence", "TYPE_CHECKING"}
    | {"ELEMENT_TYPES", "byref", "lazy_exports", "library", "lru_cache", "overload", "sizeof"}
    | _CTYPES
)
# A C name that would be one of these gets an underscore. Released packages have such names.
_IN_USE = {
    *("check", "buffers", "shapes", "streams", "_", "callbacks", "marshal", "returned", "fact"),
    *("buffer_of", "attributes", "len", "sum", "min", "max", "all", "any", "zip", "range"),
    *("tuple", "abs", "sorted", "dict", "layout_of", "messagepack", *IN_EVERY_FUNCTION),
}
_IN_USE_IN_RAW = {"_library", "_rt", "POINTER", "CFUNCTYPE", "Structure", "Union"}
_IN_USE_IN_RAW |= _CTYPES
_IN_USE_IN_RECORDS = {"from_param", "_as_parameter_", "_fields_", "_anonymous_", "_pack_"}
_IN_USE_IN_RECORDS |= {each for each in dir(type) if each.startswith("__")}
_SPECIAL = re.compile(r"__[a-z]+__")


class Names:
    def __init__(self, library: LibrarySpec) -> None:
        self._prefixes = sorted(library.prefixes, key=len, reverse=True)
        self._conventions = library.conventions

    def drop_prefix(self, name: str) -> str:
        for prefix in self._prefixes:
            if name.lower().startswith(prefix.lower()) and name[len(prefix) :].strip("_"):
                return name[len(prefix) :].lstrip("_")
        return name

    def words(self, name: str) -> list[str]:
        for written, meant in self._conventions.words.items():
            name = name.replace(written, meant)
        return split_words(name)

    def function(self, c_name: str, class_name: str = "") -> str:
        """A method's name leaves out the words that its class already says."""
        words = self.words(self.drop_prefix(c_name))
        return safe("_".join(self._less(words, class_name) or words))

    def parameter(self, c_name: str, class_name: str = "") -> str:
        if c_name in self._conventions.names:
            return safe(self._conventions.names[c_name])
        words = self.words(c_name)
        own = self.words(class_name)
        start = next((at for at, word in enumerate(words) if word not in own), 0)
        return safe("_".join(words[start:]))

    def member(self, c_name: str, prefixes: Sequence[str]) -> str:
        """An enumerator's name. One that would begin with a digit keeps a word of its prefix."""
        prefix = max((each for each in prefixes if c_name.startswith(each)), key=len, default="")
        rest = c_name[len(prefix) :].lstrip("_") or c_name
        rest = rest if prefix else self.drop_prefix(rest)
        name = rest if rest.split("_")[0].isupper() or rest[0].isdigit() else self._snake(rest)
        if name[0].isdigit():
            name = f"{(self.words(c_name[: -len(rest)]) or ['value'])[-1]}_{name}"
        return name.upper()

    def _snake(self, name: str) -> str:
        return "_".join(self.words(name)) or "value"

    def _less(self, words: list[str], class_name: str) -> list[str]:
        remaining = list(words)
        for word in self.words(class_name):
            if word in remaining:
                remaining.remove(word)
        return remaining


def split_words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def safe(name: str) -> str:
    """Make a name usable for a parameter, a local or a function."""
    if not name or name[0].isdigit():
        return f"n{name}"
    return f"{name}_" if keyword.iskeyword(name) or name in _IN_USE else name


def raw_name(c_name: str) -> str:
    """C's own name, unless Python or the raw module itself needs it."""
    name = field_name(c_name)
    return f"{name}_" if name in _IN_USE_IN_RAW or _SPECIAL.fullmatch(name) else name


def field_name(c_name: str) -> str:
    name = unicodedata.normalize("NFKC", c_name).replace("$", "_")  # as Python reads names
    return f"{name}_" if keyword.iskeyword(name) or name in _IN_USE_IN_RECORDS else name


def camel(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.split("_"))


def is_reserved_type_name(name: str) -> bool:
    return keyword.iskeyword(name) or name in _IN_USE or hasattr(builtins, name)


class Namespace:
    """Python names that must differ, each with the C name that it came from."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self._origins = dict.fromkeys(reserved, "rocbind itself")

    def __iter__(self) -> Iterator[str]:
        return iter(self._origins)

    def claim(self, name: str, origin: str, at: At) -> str:
        if keyword.iskeyword(name):
            raise at.error(f"{origin} would be called {name!r}, which is a Python keyword")
        if self._origins.setdefault(name, origin) != origin:
            both = f"{origin} and {self._origins[name]}"
            raise at.error(f"{both} would both be called {name!r}; name one of them")
        return name

    def fresh(self, name: str) -> str:
        """A name for a local that no user sees."""
        while name in self._origins:
            name += "_"
        self._origins[name] = "a local"
        return name
