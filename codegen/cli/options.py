"""What the subcommands share: options, and exit codes."""

from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import click

from ..generate import shipped_specs
from ..headers import sources
from ..model.releases import Release
from ..problems import Problems, unknown
from ..spec.load import Spec, load

DONE, CHANGED, COULD_NOT_RUN, BREAKING = range(4)

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _together(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, each: each(inner), reversed(options), command)


spec = click.option(
    "--spec", type=click.Path(path_type=Path), help="A spec of your own: a file or a folder."
)
out = click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Write the package as DIR/NAME.  [default: generated]",
)
one_library = _together(click.option("--lib", metavar="NAME", help="A shipped library."), spec)
new_release = _together(
    click.option(
        "--new",
        metavar="SRC",
        help="A model, a header, an include folder, an install, a source checkout, 'installed', "
        "or the name of a stored release.",
    ),
    click.option(
        "--release",
        "tag",
        metavar="TAG|VERSION|latest",
        help="Take the header from upstream's git or wheel.",
    ),
    click.option("--upstream", metavar="GIT_URL", help="[default: those that the spec names]"),
    click.option(
        "--headers", "folders", multiple=True, metavar="PATH", help="More include folders."
    ),
)


def shipped(name: str) -> Path:
    specs = shipped_specs()
    if name not in specs:
        raise click.BadParameter(unknown("library", name, specs), param_hint="--lib")
    return specs[name]


def load_one(lib: str | None, path: Path | None, problems: Problems) -> Spec:
    if (lib is None) == (path is None):
        raise click.UsageError("give either --lib or --spec")
    return load(path or shipped(lib or ""), problems)


def read_new(
    loaded: Spec,
    new: str | None,
    tag: str | None,
    upstream: str | None,
    folders: Sequence[str],
    known: Sequence[Release],
    *,
    has_old: bool = False,
) -> sources.Source:
    if (new is None) == (tag is None):
        raise click.UsageError("give either --new or --release")
    if tag is not None:
        return sources.fetch(loaded, tag, upstream, folders, known)
    if upstream is not None and not has_old:
        raise click.UsageError("--upstream goes with --release")
    return sources.read(loaded, new or "", folders, known)
