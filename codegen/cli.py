"""The `regenerate-bindings` command."""

import signal
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from . import adopt as adoption
from . import headers, output
from .draft.command import draft
from .problems import InputError, Problems, error, unknown
from .regenerate import Generated, default_output, generate, shipped_specs
from .spec.load import Spec, load

DONE, CHANGED, COULD_NOT_RUN = 0, 1, 2

_spec_option = click.option(
    "--spec", type=click.Path(path_type=Path), help="A spec of your own: a file or a folder."
)
_out_option = click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Write the package as DIR/NAME.  [default: generated]",
)


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--lib", multiple=True, metavar="NAME", help="A shipped library.  [default: all]")
@_spec_option
@click.option(
    "--headers",
    "sources",
    multiple=True,
    metavar="PATH",
    help="An include folder, an install, a source checkout, a header, or 'installed'. "
    "Without it the stored models are used.",
)
@_out_option
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if anything would change.")
@click.pass_context
def cli(
    context: click.Context,
    lib: Sequence[str],
    spec: Path | None,
    sources: Sequence[str],
    out: Path | None,
    check: bool,
) -> int:
    """Generate checked Python bindings from C headers and YAML specs."""
    if context.invoked_subcommand:
        if lib or spec or sources or out or check:
            raise click.UsageError(f"options go after '{context.invoked_subcommand}'")
        return DONE
    paths = [*map(_shipped, dict.fromkeys(lib)), *([spec] if spec else [])]
    failures, packages = Problems(), []
    for path in paths or shipped_specs().values():
        with failures.collecting(), Problems().reported() as problems:
            loaded = load(path, problems)
            # With no library named, the headers say which ones are meant.
            if paths or not sources or headers.locate(loaded, sources):
                packages.append(generate(loaded, sources, problems))
    failures.raise_any()
    if not packages:
        raise error(sources[0], "no header of any shipped library is here")
    return _deliver(packages, out, {}, check=check)


@cli.command()
@click.option("--lib", metavar="NAME", help="A shipped library.")
@_spec_option
@click.option("--new", required=True, metavar="SRC", help="A model, or anything --headers takes.")
@click.option("--headers", "folders", multiple=True, metavar="PATH", help="More include folders.")
@click.option("--as", "name", metavar="RELEASE", help="The release's name, such as 7.2.4.")
@_out_option
def adopt(
    lib: str | None,
    spec: Path | None,
    new: str,
    folders: Sequence[str],
    name: str | None,
    out: Path | None,
) -> int:
    """Store the model of a release, and regenerate."""
    with Problems().reported() as problems:
        loaded = _one_spec(lib, spec, problems)
        release = adoption.read_source(loaded, new, folders)
        adopted = adoption.prepare(loaded, release, name, new, problems)
    status = _deliver([adopted.generated], out, {adopted.model_file: adopted.model_text})
    click.echo(f"stored {adopted.model_file}", err=True)
    return status


cli.add_command(draft)


def _shipped(name: str) -> Path:
    specs = shipped_specs()
    if name not in specs:
        raise click.BadParameter(unknown("library", name, specs), param_hint="--lib")
    return specs[name]


def _one_spec(lib: str | None, spec: Path | None, problems: Problems) -> Spec:
    if (lib is None) == (spec is None):
        raise click.UsageError("give either --lib or --spec")
    return load(spec or _shipped(lib or ""), problems)


def _deliver(
    packages: Sequence[Generated], out: Path | None, extra: Mapping[Path, str], check: bool = False
) -> int:
    contents: dict[Path, output.Files | str] = dict(extra)
    rows = [("library", "release", "wrapped", "raw only", "skipped", "files changed")]
    for each in packages:
        name, counts = each.plan.name, each.counts
        click.echo(f"{name}: read {each.source}", err=True)
        folder = (out or default_output()) / name
        changes = output.changes(folder, each.files)
        if changes:
            contents[folder] = each.files
        for file, change in changes.items() if check else ():
            click.echo(f"{name}/{file} would be {change}")
        numbers = (counts["wrapped"], counts["raw only"], counts["skipped"], len(changes))
        rows.append((name, each.release, *map(str, numbers)))  # type: ignore[arg-type]
    if not check:
        output.replace(contents)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
    return CHANGED if check and contents else DONE


def run(arguments: Sequence[str] | None = None) -> int:
    """The command's exit status. Whatever keeps it from finishing is a 2, and one message."""
    try:
        return int(cli.main(arguments, "regenerate-bindings", standalone_mode=False))
    except click.ClickException as failure:
        failure.show()
    except click.Abort:
        click.echo("interrupted", err=True)
    except InputError as failure:
        click.echo(failure, err=True)
    except OSError as failure:
        click.echo(f"{failure.filename or 'error'}: {failure.strerror}", err=True)
    except Exception as failure:
        click.echo(f"internal error, please report it: {failure!r}", err=True)
    return COULD_NOT_RUN


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that staged files are removed
    sys.exit(run())
