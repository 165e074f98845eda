"""What is kept: the ledger (rows) and the vault (encrypted files)."""

from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, closing
from dataclasses import dataclass

import sqlalchemy as sa
import trio

from ..basics import MIB
from ..problems import StorageFull
from ..settings import Settings
from . import files, folder
from .blobs import Blobs
from .keys import Keyring, open_keyring, path_of
from .ledger import Ledger
from .vault import Vault


@dataclass(frozen=True)
class Store:
    settings: Settings
    node: str
    ledger: Ledger
    keys: Keyring
    vault: Vault

    async def check_disk(self) -> None:
        if await self.vault.free_bytes() < self.settings.min_free_mb * MIB:
            raise StorageFull.of_disk()

    def check_allowance(self, conn: sa.Connection, owner_id: str, adding: int = 0) -> None:
        allowance = self.settings.storage_per_owner_mb
        if files.bytes_of(conn, owner_id) + adding > allowance * MIB:
            raise StorageFull(
                f"You may store {allowance} MiB, and this would exceed it. Delete ended jobs "
                "(DELETE /api/jobs/ID) or documents (DELETE /api/documents/ID) that you no longer "
                "need.",
                limit="owner",
            )


def open_ledger(settings: Settings) -> Ledger:
    """Needs no key, and works beside a running server. Blocks."""
    folder.make_private(settings.data_dir)
    folder.check_whole(settings.data_dir)
    return Ledger(settings.data_dir / folder.LEDGER)


@asynccontextmanager
async def open_store(settings: Settings, *, temporary: bool = False) -> AsyncIterator[Store]:
    """A temporary store keeps its key in memory, so a folder left by a crash is unreadable."""
    path = settings.data_dir
    with ExitStack() as stack:

        def take_folder() -> tuple[str, Ledger, Blobs]:
            folder.make_private(path)
            stack.enter_context(folder.held(path))
            ledger = stack.enter_context(closing(open_ledger(settings)))
            blobs = stack.enter_context(closing(Blobs(path / folder.VAULT)))
            return folder.node_name(path, settings.node), ledger, blobs

        node, ledger, blobs = await trio.to_thread.run_sync(take_folder)
        key_file = None if temporary else path_of(settings)
        keys = await open_keyring(ledger, key_file)
        yield Store(settings, node, ledger, keys, Vault(blobs, keys, ledger))
