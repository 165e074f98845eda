import shlex
from typing import Any

import click

from ..database_url import shown
from ..settings import Settings
from ..store import keys
from ..store.folder import LEDGER, VAULT
from ..store.upkeep.move import Moved, move
from .folder import blocking_work, key_flags, named_folder


@click.command("move")
@key_flags
def command(**given: Any) -> None:
    """Move a data folder's ledger to PostgreSQL, its files to a store, or both.

    Stop the server first. The database and the store must be empty. Nothing is deleted, and if it
    is interrupted, running it again finishes the work.
    """
    settings = named_folder(given)
    with blocking_work():
        moved = move(settings)
    report(settings, moved)
    if moved.lost:
        click.echo(f"Warning: {moved.lost} stored files were missing from the vault.", err=True)
        raise SystemExit(1)


def report(settings: Settings, moved: Moved) -> None:
    """The command to start with goes to stdout, and the rest to stderr."""
    lines, spare = [], []
    if moved.files is not None:
        lines.append(f"Copied {moved.files} files to the store, and read each back.")
        spare.append(f"{settings.data_dir / VAULT}/")
    if moved.ledger:
        lines.append("Copied the ledger to the database.")
        spare.append(f"{settings.data_dir / LEDGER}*")
    if spare:
        lines += [
            f"Once the server works there, you may delete {' and '.join(spare)}.",
            "Keep the rest of the folder. To go back, take a backup and restore it to a new one.",
        ]
    else:
        lines.append("Everything is there already.")
    if url := settings.database_url:
        if settings.storage_url:
            lines.append(f"Every other node needs a copy of the key {keys.path_of(settings)}.")
        lines.append(f"Set TYMPAN_DATABASE_URL to the whole URL of {shown(url)}.")
    click.echo("\n".join([*lines, "Start the server with:"]), err=True)
    click.echo(serve_command(settings))


def serve_command(settings: Settings) -> str:
    """Without the database, whose URL may hold a password."""
    words = ["tympan", "serve", "--data-dir", str(settings.data_dir)]
    if settings.key_file:
        words += ["--key-file", str(settings.key_file)]
    if settings.storage_url:
        words += ["--storage-url", settings.storage_url]
    return shlex.join(words)
