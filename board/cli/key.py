from pathlib import Path
from typing import Any

import click

from ..store.folder import LEDGER
from ..store.upkeep import rotation
from .folder import blocking_work, key_flags, named_folder


@click.group("key")
def command() -> None:
    """Look after the master key."""


@command.command()
@click.option(
    "--new-key-file",
    type=click.Path(dir_okay=False, resolve_path=True, path_type=Path),
    help="Leave the key file as it is, and change to the key in this one; it is made if missing",
)
@key_flags
def rotate(new_key_file: Path | None, **given: Any) -> None:
    """Replace the master key. Stop the server first, or every node.

    If it is interrupted nothing is lost, and running it again finishes the work.
    """
    settings = named_folder(given)
    with blocking_work():
        rotated = rotation.rotate(settings, new_key_file)
    lines = ["Finished a rotation that had been begun."] if rotated.resumed else []
    lines += [f"Deleted {path}, which the old key opened." for path in rotated.snapshots]
    lines.append(f"The new master key (key number {rotated.version}) is in {rotated.key_file}.")
    if new_key_file:
        lines.append("Point key_file at it before you start the server.")
    if settings.database_url:
        lines.append("Copy it to every node before you start them: the old key starts none.")
        if (left := settings.data_dir / LEDGER).exists():
            lines.append(f"Delete {left}*, which is not in use and which the old key still opens.")
    if rotated.retired:
        lines.append(f"The old key is in {rotated.retired}. Delete it when no backup needs it.")
    lines.append("Earlier backups open only with the old key. Copy the new key, and back up anew.")
    click.echo("\n".join(lines), err=True)
