"""Reads meaning into C names, and proposes Python ones."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from ..plan.names import IN_EVERY_MODULE, camel, is_reserved_type_name, split_words

CREATING = {"create", "new", "alloc", "allocate", "open", "make", "init"}
DESTROYING = {"destroy", "free", "delete", "release", "close", "dispose", "deinit", "finalize"}

_FIRST_WORD = re.compile(r"[A-Z][A-Z0-9]+(?![a-z])|[A-Za-z][a-z0-9]*")
_TYPE_SUFFIX = re.compile(r"_(t|e|s|st|enum)$")


def find_prefix(functions: Sequence[str], package: str, is_gathered: bool = False) -> str:
    """The package's name if most functions begin with it, else the word that most begin with.

    Of functions that are gathered from other headers, most may be those of a dependency.
    """
    spelled = re.compile(f"(?i:{'_?'.join(package.replace('_', ''))})(?![a-z0-9])")
    for pattern in (spelled, _FIRST_WORD):
        matches = filter(None, map(pattern.match, functions))
        starts = Counter(each[0] for each in matches if each[0] != each.string)
        for start, count in starts.most_common(1):
            is_verb = start.lower() in {"get", "set", *CREATING, *DESTROYING}
            if ((is_gathered and pattern is spelled) or 2 * count > len(functions)) and not is_verb:
                return start
    return ""


def has_prefix(name: str, prefix: str) -> bool:
    return bool(prefix) and name.lower().startswith(prefix.lower())


def less_prefix(name: str, prefix: str) -> str:
    return (name[len(prefix) :].lstrip("_") if has_prefix(name, prefix) else "") or name


def words(name: str, prefix: str = "") -> list[str]:
    return split_words(less_prefix(name, prefix))


def type_name(c_name: str, prefix: str, taken: Collection[str]) -> str:
    """`fooBar_t` gives `Bar`; or `FooBar`, where that is taken or begins with a digit."""
    stem = _TYPE_SUFFIX.sub("", c_name)
    short, whole = (
        camel(each.lower() if each.isupper() else each)
        for each in (less_prefix(stem, prefix), stem)
    )
    for name in (short, whole):
        is_reserved = is_reserved_type_name(name) or name in IN_EVERY_MODULE
        if name[:1].isalpha() and name not in taken and not is_reserved:
            return name
    name = f"C{whole}"
    while name in taken:
        name += "_"
    return name


def shared_start(enumerators: Sequence[str]) -> str:
    """The whole words that all begin with, short of the last word of any."""
    first = enumerators[0]
    for end in range(len(first), 0, -1):
        if not all(each.startswith(first[:end]) for each in enumerators):
            continue
        rests = [each[end:] for each in enumerators]
        is_snake = first[end - 1] == "_" and all(each.strip("_") for each in rests)
        is_camel = not first.isupper() and all(re.match(_starts(first[end - 1]), r) for r in rests)
        if is_snake or is_camel:
            return first[:end]
    return ""


def _starts(previous: str) -> str:
    """The start of a word in camel case, after this character."""
    return r"[A-Z][a-z]" if previous.isupper() else r"[A-Z]|\d" if previous.isalpha() else "[A-Z]"
