"""The `tympan` command. Each subcommand is a module, imported only when it is wanted."""

import importlib

import click

from .. import __version__

COMMANDS = (
    "serve",
    "export",
    "pdf",
    "compare",
    "reconcile",
    "jobs",
    "webhook",
    "gate",
    "node",
    "user",
    "token",
    "doctor",
    "backup",
    "restore",
    "key",
    "move",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f".{cmd_name}", __name__).command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="tympan")
def tympan() -> None:
    """Make and finish PDFs, compare invoices with orders, and decide which of them to pay."""
