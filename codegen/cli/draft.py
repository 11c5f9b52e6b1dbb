"""The `draft` subcommand."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

import click

from ..generate import releases_of
from ..problems import Problems
from ..spec.load import package_name_fault
from . import options


def _package_name(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    if name is not None and (fault := package_name_fault(name)):
        raise click.BadParameter(fault)
    return name


def _c_name(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    if name is not None and not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise click.BadParameter(f"{name!r} is not the start of a C name")
    return name


def _line(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
    if text is not None and not (text and text.isprintable()):
        raise click.BadParameter(f"{text!r} is not one line of text")
    return text


@click.command()
@click.argument(
    "header", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@options.one_library
@click.option("--name", callback=_package_name, help="The Python package's name.")
@click.option("--library", metavar="SONAME", callback=_line, help="Such as libfoo.so.1.")
@click.option(
    "--prefix", callback=_c_name, help="What Python names drop.  [default: the functions' own]"
)
@click.option(
    "--headers",
    "folders",
    multiple=True,
    metavar="PATH",
    type=click.Path(exists=True, path_type=Path),
    help="More include folders.",
)
@click.option("--define", "-D", "defines", multiple=True, metavar="MACRO[=VALUE]", help="As in C.")
def draft(
    header: Path | None,
    lib: str | None,
    spec: Path | None,
    name: str | None,
    library: str | None,
    prefix: str | None,
    folders: Sequence[Path],
    defines: Sequence[str],
) -> int:
    """Print a spec for HEADER that works with no edit.

    With --lib or --spec, print only entries for the functions that the spec does not name yet.
    """
    from ..draft.drafting import draft_spec
    from ..draft.reading import read_api

    if lib or spec:
        if name or library or prefix or defines:
            raise click.UsageError("the spec already says what these options would")
        return _print_stubs(lib, spec, [str(each) for each in (header, *folders) if each])
    for given, value in ("argument 'HEADER'", header), ("option '--name'", name):
        if value is None:
            raise click.UsageError(f"Missing {given}.")
    if header is None or name is None or library is None:
        raise click.UsageError("Missing option '--library'.")
    api = read_api(header, folders, name, prefix, defines)
    drafted = draft_spec(api, name, library)
    click.echo(drafted.text, nl=False)
    sources = [word for each in api.folders for word in ("--headers", str(each))]
    generate = shlex.join(["regenerate-bindings", "--spec", f"{name}.yaml", *sources])
    click.echo(
        f"{name}: {drafted.wrapped} functions wrapped, {drafted.undecided} left to you", err=True
    )
    click.echo(f"next: {generate}", err=True)
    return 0


def _print_stubs(lib: str | None, spec: Path | None, sources: Sequence[str]) -> int:
    from ..draft.stubs import stubs

    with Problems().reported() as problems:
        loaded = options.load_one(lib, spec, problems)
        text, count = stubs(loaded, releases_of(loaded, sources)[0], problems)
    click.echo(text, nl=False)
    click.echo(f"{loaded.library.name}: {count} functions are not named in the spec", err=True)
    return 0
