"""For commands that work on the data folder, before the first start or beside a server."""

from collections.abc import Awaitable, Callable
from contextlib import closing
from typing import Any, TypeVar

import click
import trio

from ..accounts.directory import Directory
from ..store import open_ledger
from .common import run, setting_flags, take_settings

T = TypeVar("T")

folder_flags = setting_flags("data_dir")


def in_directory(given: dict[str, Any], job: Callable[[Directory], Awaitable[T]]) -> T:
    settings = take_settings(given)
    click.echo(f"Data folder: {settings.data_dir}", err=True)

    async def main() -> T:
        with closing(await trio.to_thread.run_sync(open_ledger, settings)) as ledger:
            return await job(Directory(ledger, settings))

    return run(main)
