from typing import Any

import click

from ..accounts.directory import Directory, NewUser
from ..validation import validate
from .folder import folder_flags, in_directory
from .tables import add_row, make_table, show


@click.group("user")
def command() -> None:
    """Manage users."""


@command.command()
@click.argument("name")
@click.option("--operator", is_flag=True, help="May see and cancel all jobs, and manage the server")
@folder_flags
def add(name: str, operator: bool, **given: Any) -> None:
    """Add a user, and print a one-time link where they set a password."""

    async def add_and_link(directory: Directory) -> str:
        user = await directory.add_user(validate(NewUser, {"name": name, "operator": operator}))
        return await directory.link(user)

    click.echo(in_directory(given, add_and_link))


@command.command()
@click.argument("name")
@folder_flags
def link(name: str, **given: Any) -> None:
    """Print a new one-time link where the user sets a password."""

    async def new_link(directory: Directory) -> str:
        return await directory.link(await directory.user(name))

    click.echo(in_directory(given, new_link))


@command.command("list")
@folder_flags
def list_users(**given: Any) -> None:
    """List users."""
    table = make_table("Name", "Role", "Password")
    for user in in_directory(given, Directory.users):
        role = "operator" if user.operator else "user"
        add_row(table, user.name, role, "set" if user.password_hash else "not set")
    show(table)


@command.command()
@click.argument("name")
@folder_flags
def remove(name: str, **given: Any) -> None:
    """Remove a user. The server then deletes all that they own."""
    in_directory(given, lambda directory: directory.remove_user(name))
