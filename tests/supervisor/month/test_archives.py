import io
import zipfile

import pytest

from tests.supervisor.workbooks.books import Sheet, xlsx
from tympan.supervisor.month import tasks
from tympan.supervisor.month.messages import FILE, FILE_BYTES, MOST_FILES, TAIL
from tympan.supervisor.tasks.messages import Payload


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def listing(data, tail=100_000):
    return tasks.list_archive(Payload({"size": len(data)}, {TAIL: data[-tail:]}))


def unpacked(data, member):
    part = data[member["start"] :][: member["length"]]
    return tasks.unpack(Payload({"packed": member["packed"]}, {FILE: part}))


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_an_archive_is_listed_from_its_end_and_unpacked_file_by_file(method):
    files = {"a/große.pdf": bytes(range(256)) * 900, "a/": b"", "b\\c.xml": b"<a/>"}
    data = zipped(files, method)
    members = listing(data, tail=300).values["members"]
    found = {each["name"]: unpacked(data, each).files[FILE] for each in members}
    assert found == {"a/große.pdf": files["a/große.pdf"], "b/c.xml": b"<a/>"}


def test_a_damaged_file_in_an_archive_is_not_read():
    data = zipped({"a": b"Total 100.00"}, zipfile.ZIP_STORED).replace(b"100.00", b"900.00")
    assert "damaged" in unpacked(data, listing(data).values["members"][0]).message


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (zipped({"a": b"1"})[:-10], "damaged or cut short"),
        (zipped({"__MACOSX/._a": b"1"}), "holds no file"),
        (xlsx(Sheet("A", [["1"]])), "office file"),
    ],
    ids=range(3),
)
def test_what_is_no_archive_of_documents_is_one_unreadable_file(data, said):
    assert said in listing(data).values["problem"]


def test_a_file_that_is_too_large_or_packed_otherwise_is_named_but_not_unpacked():
    [large] = listing(zipped({"a": bytes(FILE_BYTES + 1)})).values["members"]
    [other] = listing(zipped({"a": b"1"}, zipfile.ZIP_BZIP2)).values["members"]
    assert "larger than 8 MiB" in large["problem"]
    assert "unusual way" in other["problem"]


def test_an_archive_of_too_many_files_is_refused():
    data = zipped(dict.fromkeys(map(str, range(MOST_FILES + 1)), b""))
    assert listing(data, len(data)).code == listing(data).code == "limit_exceeded"
