"""The `hdcalgebra` command. Each module of this package is one subcommand, loaded on use."""

import gc
import pkgutil
from importlib import import_module
from typing import Any

import click

from hdcalgebra import __version__
from hdcalgebra.errors import Error, suggestion
from hdcalgebra.text import printable

BAD_INPUT, INTERRUPTED = 2, 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [found.name for found in pkgutil.iter_modules(__path__) if found.name[0] != "_"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        names = self.list_commands(ctx)
        if cmd_name not in names:
            ctx.fail(f"No such command {cmd_name!r}.{suggestion(cmd_name, names)}")
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Error as error:
            click.echo(f"error: {printable(str(error))}", err=True)
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            click.echo("\nStopped.", err=True)
            ctx.exit(INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Prove, derive and compile the algebra of hyperdimensional computing."""
    gc.set_threshold(50_000)  # most objects here live long, and Python looks them over too often
