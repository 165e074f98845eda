import shutil
from contextlib import closing

import pytest
import trio

from tympan.board.problems import CannotStart, Unreachable
from tympan.board.settings import Settings, load_settings
from tympan.board.storage_urls import Bucket, parse_storage_url
from tympan.board.store import open_blobs, open_store, store_mark
from tympan.board.store.ledger import files
from tympan.board.store.vault.blobs import MARK, copy_blob

elsewhere = pytest.mark.parametrize(
    "place", ["shared", pytest.param("s3", marks=pytest.mark.slow)], indirect=True
)


def but(settings, **changes):
    return settings.model_copy(update=changes)


async def keep_a_file(settings):
    async with open_store(settings) as store:
        file = store.vault.mint("ada", "job", "document.pdf")
        await store.ledger.write(files.reserve, [file])
        return await store.vault.publish(file, b"kept")


async def read(settings, file):
    async with open_store(settings) as store:
        return await store.vault.read(file)


async def refused(settings, complaint):
    with pytest.raises(CannotStart, match=complaint):
        await keep_a_file(settings)


async def test_the_default_layout_has_no_mark(tmp_path):
    file = await keep_a_file(Settings(data_dir=tmp_path))
    assert [path.name for path in (tmp_path / "vault").iterdir()] == [file.id]


@elsewhere
async def test_a_ledger_starts_on_its_own_store_only(place, tmp_path):
    file = await keep_a_file(place.settings)
    others = Settings(data_dir=tmp_path / "other", storage_url=(tmp_path / "others").as_uri())
    await keep_a_file(others)
    await refused(but(place.settings, storage_url=None), f"has no {MARK}")
    await refused(but(place.settings, storage_url=(tmp_path / "gone").as_uri()), "is mounted")
    await refused(but(place.settings, storage_url=others.storage_url), "is another's")
    await refused(but(others, storage_url=place.settings.storage_url), "is another's")
    assert not (tmp_path / "gone").exists()
    assert await read(place.settings, file) == b"kept"


@elsewhere
async def test_an_empty_ledger_does_not_take_anothers_store(place, tmp_path):
    await keep_a_file(place.settings)
    await refused(but(place.settings, data_dir=tmp_path / "new"), "belongs to another ledger")
    place.remove(MARK)  # As in the vault of a data folder.
    await refused(but(place.settings, data_dir=tmp_path / "new"), "belongs to another ledger")


@elsewhere
async def test_a_folder_with_files_must_be_moved(place):
    at_home = but(place.settings, storage_url=None)
    file = await keep_a_file(at_home)
    await refused(place.settings, "tympan move")
    async with open_store(at_home) as store:
        with closing(open_blobs(at_home)) as source, closing(open_blobs(place.settings)) as target:
            target.prepare()
            copy_blob(source, target, file.id)
            await store_mark.assign(store.ledger, target, replace=True)
    assert await read(place.settings, file) == b"kept"
    await refused(at_home, f"has no {MARK}")


async def test_a_share_that_is_unmounted_is_unreachable_until_it_is_back(tmp_path):
    share, away = tmp_path / "share", tmp_path / "away"
    settings = Settings(data_dir=tmp_path / "data", storage_url=share.as_uri())
    file = await keep_a_file(settings)
    async with open_store(settings) as store:
        vault = store.vault
        share.rename(away)
        share.mkdir()
        for call in (
            vault.check_reachable,
            store.check_disk,
            lambda: vault.read(file),
            lambda: vault.adopt(file),
            lambda: vault.publish(vault.mint("ada", "job", "another"), b"x"),
        ):
            with pytest.raises(Unreachable):
                await call()
        share.rmdir()  # So nothing was written to the mount point.
        shutil.copytree(away, share)
        await vault.check_reachable()
        assert await vault.read(file) == b"kept"


@pytest.mark.slow
@pytest.mark.parametrize("place", ["own", "shared", "s3"], indirect=True)
async def test_nodes_that_start_together_agree_on_one_store(place, postgres, tmp_path):
    key_file = tmp_path / "key"
    key_file.write_text("A" * 43 + "=")
    shared = Settings(database_url=postgres.new_database(), key_file=key_file)
    started, complaints = [], []

    async def start(name):
        node = but(shared, data_dir=tmp_path / name, storage_url=place.settings.storage_url)
        try:
            started.append(await keep_a_file(node))
        except CannotStart as error:
            complaints.append(str(error))

    async with trio.open_nursery() as nursery:
        for name in "abcde":
            nursery.start_soon(start, name)
    assert len(started) == (5 if place.settings.storage_url else 1), complaints
    assert all("every node the storage_url" in complaint for complaint in complaints)


@pytest.mark.slow
async def test_a_data_folder_with_files_is_not_taken_by_an_empty_database(postgres, tmp_path):
    await keep_a_file(Settings(data_dir=tmp_path))
    await refused(Settings(data_dir=tmp_path, database_url=postgres.new_database()), "tympan move")


def test_what_a_storage_url_says():
    assert parse_storage_url("s3://files") == Bucket("files", "")
    url = "s3://files//a%20b/c/?region=auto&endpoint=https://store.example:9000"
    assert parse_storage_url(url) == Bucket("files", "a b/c/", "https://store.example:9000", "auto")


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        ("", "must begin with"),
        ("/mnt/hush", "must begin with"),
        ("s3://[hush", "must begin with"),
        ("file://hush/share", "absolute path"),
        ("s3:///hush", "must name a bucket"),
        ("s3://hush:9000/files", "must name a bucket"),
        ("s3://key:hush@files", "no credentials"),
        ("s3://key:hush/hush@files", "no credentials"),
        ("s3://files?endpoint=http://key:hush@store", "no credentials"),
        ("s3://files?secret=hush", "only the options"),
        ("s3://files?endpoint=hush:9000", "http://"),
        ("s3://files?region=hush!", "the region"),
        ("s3://files/../hush", "prefix"),
    ],
)
def test_a_bad_storage_url_is_explained_and_not_quoted(url, complaint):
    with pytest.raises(CannotStart, match=f"storage_url.*{complaint}") as caught:
        load_settings({"storage_url": url}, {})
    assert "hush" not in str(caught.value)
