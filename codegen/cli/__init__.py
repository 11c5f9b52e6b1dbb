"""The `regenerate-bindings` command."""

import gc
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from .. import headers, interrupts
from ..generate import generate, shipped_specs
from ..problems import InputError, Problems, error
from ..spec.load import load
from . import options
from .adopt import adopt
from .delivery import deliver
from .diff import diff
from .draft import draft
from .options import CHANGED, COULD_NOT_RUN, DONE


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--lib", multiple=True, metavar="NAME", help="A shipped library.  [default: all]")
@options.spec
@click.option(
    "--headers",
    "sources",
    multiple=True,
    metavar="PATH",
    help="An include folder, an install, a source checkout, a header, or 'installed'. "
    "Without it the stored models are used.",
)
@options.out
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
    paths = [*map(options.shipped, dict.fromkeys(lib)), *([spec] if spec else [])]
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
    stale = deliver(packages, out, check=check)
    return CHANGED if check and stale else DONE


cli.add_command(diff)
cli.add_command(adopt)
cli.add_command(draft)


def run(arguments: Sequence[str] | None = None) -> int:
    """The command's exit status. Whatever keeps it from finishing is a 2, and one message."""
    try:
        return int(cli.main(arguments, "regenerate-bindings", standalone_mode=False))
    except click.ClickException as failure:
        failure.show()
    except (click.Abort, KeyboardInterrupt):
        click.echo("interrupted", err=True)
    except InputError as failure:
        click.echo(failure, err=True)
    except OSError as failure:
        click.echo(f"{failure.filename or 'error'}: {failure.strerror}", err=True)
    except SystemExit:  # click's answer to a closed pipe is a 1, which would mean "changed"
        pass
    except Exception as failure:
        click.echo(f"internal error, please report it: {failure!r}", err=True)
    return COULD_NOT_RUN


def main() -> None:
    for each in interrupts.SIGNALS:  # so that staged files are removed
        if signal.getsignal(each) == signal.SIG_DFL:
            signal.signal(each, signal.default_int_handler)
    gc.disable()  # nearly all that a run makes lives until its end
    status = run()
    gc.freeze()  # or the interpreter would search it all for garbage as it exits
    sys.exit(status)
