import shlex
from pathlib import Path
from typing import Any

import click

from ..settings import Settings
from ..store import keys
from ..store.upkeep.move import move
from ..store.upkeep.restore import restore
from .common import Failure, setting_flags
from .folder import KEEPING, blocking_work, named_folder
from .move import report, serve_command


@click.command("restore")
@click.argument("src", type=click.Path(exists=True, path_type=Path))
@setting_flags(*KEEPING, "node")
def command(src: Path, **given: Any) -> None:
    """Check a backup, and make a data folder of it. The folder must be empty or new.

    SRC is a backup, or a folder that holds exactly one. With --database-url or --storage-url the
    folder is then moved there, and they must be empty too.
    """
    settings = named_folder(given)
    with blocking_work():
        restored = restore(_only_backup_in(src) if src.is_dir() else src, settings)
    lines = [f"Restored the ledger and {restored.files} stored files as of {restored.taken_at}."]
    if restored.has_key:
        lines.append(f"The master key is in {keys.path_of(settings)}.")
    elif restored.key_version:
        lines += [
            "The backup does NOT hold the master key, and the server cannot start without it.",
            f"Put the key that was in use at that time (key number {restored.key_version}) here:",
            f"  install -m 600 YOUR_KEY_FILE {shlex.quote(str(keys.path_of(settings)))}",
        ]
    click.echo("\n".join(lines), err=True)
    if settings.database_url or settings.storage_url:
        _move_on(settings)
    else:
        click.echo(f"Start the server with:\n  {serve_command(settings)}", err=True)
    if restored.unreadable:
        loss = f"{restored.unreadable} stored files were missing or damaged already"
        click.echo(f"Warning: {loss} when the backup was taken.", err=True)
        raise SystemExit(1)


def _move_on(settings: Settings) -> None:
    try:
        with blocking_work():
            moved = move(settings)
    except Failure as failure:
        raise Failure(
            f"{failure.message}\nThe backup is restored in {settings.data_dir}, but not moved. "
            "Finish with tympan move."
        ) from None
    report(settings, moved)


def _only_backup_in(folder: Path) -> Path:
    match sorted(folder.glob("*.tar")):
        case [only]:
            return only
        case []:
            raise Failure(f"{folder} holds no finished backup. Name a file made by tympan backup.")
        case several:
            raise Failure(f"{folder} holds {len(several)} backups. Name one, as {several[-1]}")
