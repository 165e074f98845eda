import base64
import errno
import gc
import hashlib
import os
import random
import tracemalloc
from contextlib import closing
from dataclasses import replace

import pytest
import trio

from tympan.board.problems import CannotStart, OutputLost, StorageFull
from tympan.board.settings import Settings
from tympan.board.store import open_blobs, open_store
from tympan.board.store.vault.blobs import PIECE, WINDOW, OwnFolder, copy_blob

SECRET = b"a secret sentence. "


in_folders = pytest.mark.parametrize("place", ["own", "shared"], indirect=True)


@pytest.fixture
async def vault(place):
    async with open_store(place.settings) as store:
        yield store.vault


async def publish(vault, data=SECRET):
    return await vault.publish(vault.mint("ada", "job", "document.pdf"), data)


@pytest.mark.parametrize("size", [0, 1, 2**14, PIECE + 1, 5 * PIECE, 2 * WINDOW])
async def test_what_is_published_comes_back(vault, size):
    data = random.Random(size).randbytes(size)
    file = await publish(vault, data)
    assert (file.length, file.sha256) == (size, hashlib.sha256(data).hexdigest())
    assert await vault.read(file) == data
    assert await (await vault.open(file)).read(size + 1) == data


@pytest.mark.parametrize("step", [7001, PIECE, WINDOW + 1])
@pytest.mark.parametrize("size", [2 * PIECE, 2 * PIECE + 1, WINDOW + PIECE])
async def test_a_reader_gives_as_much_as_is_asked_for(vault, size, step):
    data = random.Random(size).randbytes(size)
    reader = await vault.open(await publish(vault, data))
    for start in range(0, size + step, step):
        assert reader.position == min(start, size)
        assert await reader.read(step) == data[start : start + step]


@pytest.mark.parametrize("size", [2 * PIECE, 4 * PIECE, 2 * WINDOW])
async def test_a_waiting_reader_holds_two_pieces_at_most(vault, size):
    file = await publish(vault, bytes(size))
    tracemalloc.start()
    try:
        readers = [await vault.open(file) for _ in range(8)]
        for reader in readers:
            await reader.read()
        gc.collect()
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held / len(readers) < 2.2 * PIECE


async def test_all_on_disk_is_private_and_none_is_plain(vault, place, tmp_path):
    file = await publish(vault, SECRET * 100)
    assert SECRET not in place.read(file.id)
    for path in tmp_path.rglob("*"):
        assert path.stat().st_mode & 0o077 == 0, path
        assert path.is_dir() or SECRET not in path.read_bytes()


async def test_a_file_is_published_once(vault):
    file = await publish(vault)
    with pytest.raises(FileExistsError):
        await vault.publish(file, b"another")
    assert await vault.read(file) == SECRET


@in_folders
async def test_links_are_not_followed(vault, place, tmp_path):
    file, elsewhere = await publish(vault), tmp_path / "elsewhere"
    (blob := place.folder / file.id).rename(elsewhere)
    blob.symlink_to(elsewhere)
    with pytest.raises(OutputLost):
        await vault.read(file)
    elsewhere.unlink()
    with pytest.raises(FileExistsError):
        await vault.publish(file, SECRET)
    assert not elsewhere.exists()
    (tmp_path / "link").symlink_to(place.folder)
    with pytest.raises(CannotStart, match="is a link"):
        OwnFolder(tmp_path / "link")


@pytest.mark.parametrize("size", [100, WINDOW + PIECE])
@pytest.mark.parametrize(
    "damage",
    [lambda b: b[:-1], lambda b: b + b"x", lambda b: b[:-1] + bytes([b[-1] ^ 1]), lambda b: b""],
)
async def test_a_damaged_file_gives_no_content(vault, place, size, damage):
    file = await publish(vault, bytes(size))
    place.write(file.id, damage(place.read(file.id)))
    for fetch in (vault.read, vault.open):
        with pytest.raises(OutputLost):
            await fetch(file)


async def test_a_missing_file_is_lost(vault, place):
    file = await publish(vault)
    place.remove(file.id)
    for fetch in (vault.read, vault.open, vault.adopt):
        with pytest.raises(OutputLost):
            await fetch(file)


async def test_a_stream_is_published_and_can_be_adopted(vault):
    parts = [random.Random(seed).randbytes(WINDOW // 2) for seed in range(3)]
    coming, reserved = iter(parts), vault.mint("ada", "pair", "invoice")

    async def source():
        return next(coming, b"")

    file = await vault.publish_stream(reserved, source)
    assert await vault.read(file) == b"".join(parts)
    assert await vault.adopt(reserved) == file


@pytest.mark.parametrize("length", [0, WINDOW - 1, WINDOW, WINDOW + 1])
def test_blobs_are_copied_as_they_are_and_a_copy_can_be_resumed(place, tmp_path, length):
    data = random.Random(length).randbytes(length)
    with (
        closing(OwnFolder(tmp_path / "source")) as source,
        closing(open_blobs(place.settings)) as target,
    ):
        target.prepare()
        source.put("blob", [data])
        target.put("blob", [data[:10]])
        copy_blob(source, target, "blob")
        copy_blob(source, target, "blob")
        assert (list(target.names()), place.read("blob")) == (["blob"], data)
        place.write("blob", data + b"another")
        with pytest.raises(FileExistsError):
            copy_blob(source, target, "blob")
        target.remove(["blob", "never-there"])
        with pytest.raises(FileNotFoundError):
            copy_blob(target, source, "blob")


@pytest.mark.parametrize("change", [{"owner_id": "bob"}, {"length": 1}, {"sha256": "0" * 64}])
async def test_a_file_must_match_its_row(vault, change):
    with pytest.raises(OutputLost):
        await vault.read(replace(await publish(vault), **change))


@in_folders
async def test_file_and_folder_are_synced_and_then_read_back(vault, place, monkeypatch):
    file, synced = vault.mint("ada", "job", "document.pdf"), []
    blob = place.folder / file.id

    def lose_the_data(descriptor):
        synced.append(os.fstat(descriptor).st_ino)
        os.truncate(blob, 10)

    monkeypatch.setattr(os, "fsync", lose_the_data)
    with pytest.raises(OutputLost):
        await vault.publish(file, SECRET)
    assert synced == [blob.stat().st_ino, blob.parent.stat().st_ino]


@in_folders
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


@in_folders
async def test_those_who_open_a_file_together_share_one_check(vault, monkeypatch):
    file, passes = await publish(vault, bytes(3 * PIECE)), []
    measure = vault._measure
    monkeypatch.setattr(vault, "_measure", lambda file: passes.append(measure(file)))
    async with trio.open_nursery() as nursery:
        for _ in range(5):
            nursery.start_soon(vault.open, file)
    assert len(passes) == 1
    await vault.open(file)
    assert len(passes) == 2
