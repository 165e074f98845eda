import base64
import errno
import hashlib
import os
import random
from dataclasses import replace

import pytest

from tympan.board.problems import CannotStart, OutputLost, StorageFull
from tympan.board.settings import Settings
from tympan.board.store import open_store
from tympan.board.store.blobs import PIECE, Blobs

SECRET = b"a secret sentence. "


@pytest.fixture
async def vault(tmp_path):
    async with open_store(Settings(data_dir=tmp_path)) as store:
        yield store.vault


async def publish(vault, data=SECRET):
    return await vault.publish(vault.mint("ada", "job", "document.pdf"), data)


@pytest.mark.parametrize("size", [0, 1, 2**14, PIECE + 1, 5 * PIECE])
async def test_what_is_published_comes_back(vault, size):
    data = random.Random(size).randbytes(size)
    file = await publish(vault, data)
    assert (file.length, file.sha256) == (size, hashlib.sha256(data).hexdigest())
    assert await vault.read(file) == data
    assert await (await vault.open(file)).read(size + 1) == data


async def test_all_on_disk_is_private_and_none_is_plain(vault, tmp_path):
    await publish(vault, SECRET * 100)
    for path in [tmp_path, *tmp_path.rglob("*")]:
        assert path.stat().st_mode & 0o077 == 0, path
        assert path.is_dir() or SECRET not in path.read_bytes()


async def test_a_file_is_published_once(vault):
    file = await publish(vault)
    with pytest.raises(FileExistsError):
        await vault.publish(file, b"another")
    assert await vault.read(file) == SECRET


async def test_links_are_not_followed(vault, tmp_path):
    file, elsewhere = await publish(vault), tmp_path / "elsewhere"
    (blob := tmp_path / "vault" / file.id).rename(elsewhere)
    blob.symlink_to(elsewhere)
    with pytest.raises(OutputLost):
        await vault.read(file)
    elsewhere.unlink()
    with pytest.raises(FileExistsError):
        await vault.publish(file, SECRET)
    assert not elsewhere.exists()
    (tmp_path / "link").symlink_to(tmp_path / "vault")
    with pytest.raises(CannotStart, match="is a link"):
        Blobs(tmp_path / "link")


@pytest.mark.parametrize("size", [100, 5 * PIECE])
@pytest.mark.parametrize(
    "damage",
    [lambda b: b[:-1], lambda b: b + b"x", lambda b: b[:-1] + bytes([b[-1] ^ 1]), lambda b: b""],
)
async def test_a_damaged_file_gives_no_content(vault, tmp_path, size, damage):
    file = await publish(vault, bytes(size))
    blob = tmp_path / "vault" / file.id
    blob.write_bytes(damage(blob.read_bytes()))
    for fetch in (vault.read, vault.open):
        with pytest.raises(OutputLost):
            await fetch(file)


@pytest.mark.parametrize("change", [{"owner_id": "bob"}, {"length": 1}, {"sha256": "0" * 64}])
async def test_a_file_must_match_its_row(vault, change):
    with pytest.raises(OutputLost):
        await vault.read(replace(await publish(vault), **change))


async def test_file_and_folder_are_synced_and_then_read_back(vault, tmp_path, monkeypatch):
    file, synced = vault.mint("ada", "job", "document.pdf"), []
    blob = tmp_path / "vault" / file.id

    def lose_the_data(descriptor):
        synced.append(os.fstat(descriptor).st_ino)
        os.truncate(blob, 10)

    monkeypatch.setattr(os, "fsync", lose_the_data)
    with pytest.raises(OutputLost):
        await vault.publish(file, SECRET)
    assert synced == [blob.stat().st_ino, blob.parent.stat().st_ino]


async def test_a_full_disk_is_named_and_harms_nothing_stored(vault, monkeypatch):
    def no_room(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    earlier = await publish(vault)
    monkeypatch.setattr(os, "fsync", no_room)
    with pytest.raises(StorageFull):
        await publish(vault)
    assert await vault.read(earlier) == SECRET


async def test_a_lost_or_wrong_key_stops_the_start_and_is_not_replaced(tmp_path):
    async def start():
        async with open_store(Settings(data_dir=tmp_path)) as store:
            return store.keys.fingerprint("anything")

    first, key_file = await start(), tmp_path / "master.key"
    key = key_file.read_bytes()
    key_file.unlink()
    with pytest.raises(CannotStart, match="restore the file"):
        await start()
    assert not key_file.exists()
    for wrong, complaint in [(base64.b64encode(bytes(32)), "is not the one"), (b"x", "32 bytes")]:
        key_file.write_bytes(wrong)
        with pytest.raises(CannotStart, match=complaint):
            await start()
    key_file.write_bytes(key.strip() + b"\r\n")
    assert await start() == first
