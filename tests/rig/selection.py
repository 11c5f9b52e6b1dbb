"""Dividing a pytest command line between the main pass and the MIOpen passes."""

from dataclasses import dataclass, field
from pathlib import Path

from .checkout import CHECKOUT

TESTS = CHECKOUT / "tests"
MIOPEN_TESTS = TESTS / "miopen"

# The word after one of these is its value, even if a file of that name exists.
_OPTIONS_WITH_A_VALUE = {
    *("-k", "-m", "-p", "-c", "-o", "--ignore", "--ignore-glob", "--deselect"),
    *("--rootdir", "--confcutdir", "--basetemp", "--log-file", "--cov"),
}


@dataclass
class Selection:
    options: list[str] = field(default_factory=list)
    main_targets: list[str] = field(default_factory=list)
    miopen_targets: list[str] = field(default_factory=list)


def select(arguments: list[str]) -> Selection:
    selection = Selection()
    targets = []
    for previous, argument in zip(["", *arguments], arguments, strict=False):
        name, separator, test = argument.partition("::")
        path = None if previous in _OPTIONS_WITH_A_VALUE else _test_path(name)
        if path is None:
            selection.options.append(argument)
        else:
            targets.append((path, separator + test))

    for path, test in targets or [(TESTS, "")]:
        if path.is_relative_to(MIOPEN_TESTS):
            selection.miopen_targets.append(f"{path}{test}")
            continue
        selection.main_targets.append(f"{path}{test}")
        if MIOPEN_TESTS.is_relative_to(path) and MIOPEN_TESTS.is_dir():
            selection.miopen_targets.append(str(MIOPEN_TESTS))
    return selection


def _test_path(name: str) -> Path | None:
    """What `name` is in the checkout, seen from the working folder or from the checkout's top."""
    if not name or name.startswith("-"):
        return None
    for folder in Path.cwd(), CHECKOUT:
        path = (folder / name).resolve()
        if path.is_relative_to(CHECKOUT) and path.exists():
            return path
    return None
