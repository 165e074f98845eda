"""The master key wraps a random key for each file, and one for the ledger's sealed columns."""

import base64
import hmac
import json
import os
from pathlib import Path
from typing import Any

import sqlalchemy as sa
import trio
from cryptography.cobblestone import Cobblestone256Decryptor, Cobblestone256Encryptor
from cryptography.hazmat.primitives.keywrap import InvalidUnwrap, aes_key_unwrap, aes_key_wrap

from ..problems import CannotStart
from .folder import write_durably
from .ledger import Ledger
from .schema import master_keys

KEY_BYTES = 32


class Keyring:
    def __init__(self, version: int, master: bytes, wrapped_ledger_key: bytes) -> None:
        self.version = version
        self._master = master
        ledger_key = aes_key_unwrap(master, wrapped_ledger_key)
        self._sealing_key = hmac.digest(ledger_key, b"sealing", "sha256")
        self._fingerprint_key = hmac.digest(ledger_key, b"fingerprints", "sha256")

    def new_wrapped_key(self) -> bytes:
        return aes_key_wrap(self._master, os.urandom(KEY_BYTES))

    def unwrap(self, wrapped: bytes) -> bytes:
        return aes_key_unwrap(self._master, wrapped)

    def seal(self, value: object, row_id: str) -> bytes:
        """Encrypt JSON for a column. It opens in that row only."""
        cipher = Cobblestone256Encryptor(self._sealing_key, row_id.encode())
        return cipher.update(json.dumps(value).encode()) + cipher.finalize()

    def unseal(self, sealed: bytes, row_id: str) -> Any:
        cipher = Cobblestone256Decryptor(self._sealing_key, row_id.encode())
        return json.loads(cipher.update(sealed) + cipher.finalize())

    def fingerprint(self, value: object) -> str:
        """Lets a column be searched for a private value that cannot be guessed from it."""
        text = json.dumps(value, sort_keys=True)
        return hmac.digest(self._fingerprint_key, text.encode(), "sha256").hex()


async def open_keyring(ledger: Ledger, key_file: Path | None) -> Keyring:
    """With no file the key lives in memory, and what it encrypts ends with the process."""
    recorded = await ledger.read(_recorded)
    if key_file is None:
        master = os.urandom(KEY_BYTES)
    else:
        master = await trio.to_thread.run_sync(_load, key_file, recorded is None)
    if recorded is None:
        recorded = await ledger.write(_record, aes_key_wrap(master, os.urandom(KEY_BYTES)))
    try:
        return Keyring(recorded[0], master, recorded[1])
    except InvalidUnwrap:
        raise CannotStart(
            f"The master key in {key_file} is not the one that this data folder was encrypted "
            "with. Point key_file at the right key. Nothing was changed."
        ) from None


def _recorded(conn: sa.Connection) -> tuple[int, bytes] | None:
    row = conn.execute(master_keys.select().order_by(master_keys.c.version.desc())).first()
    return None if row is None else (row.version, row.wrapped_ledger_key)


def _record(conn: sa.Connection, wrapped: bytes) -> tuple[int, bytes]:
    conn.execute(master_keys.insert().values(version=1, wrapped_ledger_key=wrapped))
    return 1, wrapped


def _load(path: Path, may_create: bool) -> bytes:
    try:
        if may_create and not path.exists():
            write_durably(path, base64.b64encode(os.urandom(KEY_BYTES)).decode() + "\n")
        key = base64.b64decode(path.read_bytes())
    except OSError as error:
        raise CannotStart(
            f"Cannot use the master key file {path}: {error.strerror}. Nothing in the data folder "
            "can be read without its key: restore the file, or point key_file at it."
        ) from None
    except ValueError:
        key = b""
    if len(key) != KEY_BYTES:
        raise CannotStart(f"The master key file {path} must hold {KEY_BYTES} bytes in base64.")
    return key
