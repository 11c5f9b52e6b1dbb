"""The `draft` subcommand."""

import click


@click.command(hidden=True)
def draft() -> int:
    raise click.UsageError("draft is not built yet")
