"""The `draft` subcommand."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

import click

from ..spec.load import package_name_fault


def _package_name(context: click.Context, option: click.Parameter, name: str) -> str:
    if fault := package_name_fault(name):
        raise click.BadParameter(fault)
    return name


def _c_name(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    if name is not None and not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise click.BadParameter(f"{name!r} is not the start of a C name")
    return name


def _line(context: click.Context, option: click.Parameter, text: str) -> str:
    if not text or not text.isprintable():
        raise click.BadParameter(f"{text!r} is not one line of text")
    return text


@click.command()
@click.argument("header", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--name", required=True, callback=_package_name, help="The Python package's name.")
@click.option(
    "--library", required=True, metavar="SONAME", callback=_line, help="Such as libfoo.so.1."
)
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
    header: Path,
    name: str,
    library: str,
    prefix: str | None,
    folders: Sequence[Path],
    defines: Sequence[str],
) -> int:
    """Print a spec for HEADER that works with no edit."""
    from ..draft.drafting import draft_spec
    from ..draft.reading import read_api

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
