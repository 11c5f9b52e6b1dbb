"""The `diff` subcommand."""

from collections.abc import Sequence
from pathlib import Path

import click

from ..diff.impact import findings
from ..diff.report import FORMATS, Report
from ..headers import sources
from ..model import releases
from ..problems import Problems, error
from . import options
from .options import BREAKING, CHANGED, DONE


@click.command()
@options.one_library
@click.option(
    "--old", metavar="SRC", help="As --new or --release.  [default: the newest stored model]"
)
@options.new_release
@click.option(
    "--format", "style", type=click.Choice(list(FORMATS)), default="text", show_default=True
)
@click.option(
    "--fail-on",
    type=click.Choice(["change", "breaking"]),
    default="change",
    show_default=True,
    help="With 'breaking', lesser changes exit 0.",
)
def diff(
    lib: str | None,
    spec: Path | None,
    old: str | None,
    new: str | None,
    tag: str | None,
    upstream: str | None,
    folders: Sequence[str],
    style: str,
    fail_on: str,
) -> int:
    """Report what has changed between two releases, and what it touches.

    Exits 0 for no change, 1 for a change, 3 for a breaking one, and 2 if it could not run.
    """
    with Problems().reported() as problems:
        loaded = options.load_one(lib, spec, problems)
    known = releases.stored(loaded.models)
    if old is not None:
        before = sources.read_or_fetch(loaded, old, upstream, folders, known)
    elif known:
        before = sources.Source(known[-1], known[-1].name, "the newest stored model")
    else:
        raise error(loaded.models, "no model is stored here: give --old, or adopt a release")
    after = options.read_new(loaded, new, tag, upstream, folders, known, has_old=old is not None)
    click.echo(f"old: read {before.origin}\nnew: read {after.origin}", err=True)
    found = findings(loaded, before.release, after.release, known)
    click.echo(FORMATS[style](Report(loaded.library.title, before.label, after.label, found)))
    if any(each.change.severity == "breaking" for each in found):
        return BREAKING
    return CHANGED if found and fail_on == "change" else DONE
