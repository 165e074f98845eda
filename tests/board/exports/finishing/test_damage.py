import random
import re
import zlib

import pikepdf
import pytest

from tests.board.exports.finishing.books import book, edited, texts
from tests.board.exports.finishing.steps_here import run_steps
from tympan.board.exports.finishing import damage
from tympan.board.problems import PdfUnsupported, TooLarge

TURN = {"op": "rotate", "angle": 90}
PAGES = ["a1", "a2", "a3"]
GOOD = edited(book("a"), id, stream_decode_level=pikepdf.StreamDecodeLevel.generalized)
PACKED = edited(GOOD, id, object_stream_mode=pikepdf.ObjectStreamMode.generate)


def with_first_page(data):
    def change(pdf):
        pdf.pages[0].Contents.write(data(pdf.pages[0].Contents.read_raw_bytes()), filter=flate)

    flate = pikepdf.Name.FlateDecode
    return edited(GOOD, change, stream_decode_level=pikepdf.StreamDecodeLevel.none)


def locked(**passwords):
    return edited(GOOD, id, encryption=pikepdf.Encryption(**passwords))


def without_first_stream():
    return re.sub(rb"(?s)\d+ 0 obj\n<<[^>]*>>\nstream.*?endobj\n", b"", GOOD, count=1)


REFUSED = {
    "empty": (b"", "is empty"),
    "a page of HTML": (b"<!doctype html>Sign in", "is not a PDF"),
    "only a header": (b"%PDF-1.7\n", "is damaged"),
    "cut in half": (GOOD[: len(GOOD) // 2], "is damaged"),
    "cut before its end": (GOOD[: GOOD.rindex(b"startxref")], "is damaged: it is cut short"),
    "a piece is missing": (without_first_stream(), "is damaged: parts of it are missing"),
    "half a page": (with_first_page(lambda data: data[:-20]), "is damaged: the data of object"),
    "a wrong checksum": (with_first_page(lambda data: data[:-4] + b"abcd"), "is damaged"),
    "no pages": (edited(GOOD, lambda pdf: pdf.pages.__delitem__(slice(None))), "is damaged"),
    "a password": (locked(user="x", owner="y"), "is encrypted"),
    "restrictions": (locked(user="", owner="y"), "is encrypted"),
}
UNTIDY = {
    "a mail's header in front": b"Content-Type: application/pdf\r\n\r\n" + GOOD,
    "padding behind": GOOD + b"\0" * 500,
    "no checksum": with_first_page(lambda data: data[:-4]),
    "object streams": PACKED,
    "ASCII streams": book("a"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_file_is_refused_by_its_name_and_cause(case):
    content, words = REFUSED[case]
    with pytest.raises(PdfUnsupported, match=f"^bad.pdf {words}"):
        run_steps({"good.pdf": GOOD, "bad.pdf": content}, {"op": "merge"})


@pytest.mark.parametrize("case", UNTIDY)
def test_an_untidy_file_gives_what_a_clean_one_does(case):
    result = run_steps(UNTIDY[case], TURN)
    assert (texts(result.content), result.warnings) == (PAGES, [])


def test_a_wrong_index_is_made_anew_with_a_warning():
    result = run_steps(re.sub(rb"startxref\n\d+", b"startxref\n7", GOOD), TURN)
    assert (texts(result.content), result.codes) == (PAGES, ["pdf_repaired"])


def test_a_page_of_html_behind_the_end_is_no_damage_but_half_an_update_is():
    assert texts(run_steps(GOOD + b"<p>Thank you</p>" * 300, TURN).content) == PAGES
    with pytest.raises(PdfUnsupported, match="cut short"):
        run_steps(GOOD + b"99 0 obj\n(" + b"text " * 300, TURN)


def test_a_file_that_unpacks_to_too_much_or_claims_too_many_pages_is_refused(monkeypatch):
    monkeypatch.setattr(damage, "MAX_STREAM_BYTES", 2**20)
    with pytest.raises(TooLarge, match=r"a\.pdf unpacks to more than 1 MiB"):
        run_steps(with_first_page(lambda _: zlib.compress(b" " * 2**21)), TURN)
    with pytest.raises(TooLarge, match="10,000 pages at most"):
        run_steps(GOOD.replace(b"/Count 3 /Kids", b"/Count 10001/Kids"), TURN)


def test_a_signature_is_not_broken_in_silence():
    def sign(pdf):
        field = pdf.Root.AcroForm.Fields[0]
        field.FT, field.V = pikepdf.Name.Sig, pikepdf.Dictionary(Contents=b"\0")

    signed = edited(book("a", form=True), sign)
    assert run_steps(signed, TURN).codes == ["signature_broken"]
    assert run_steps(signed, {"op": "describe"}).codes == []


@pytest.mark.parametrize("content", [GOOD, PACKED], ids=["plain", "packed"])
def test_a_file_that_has_lost_a_stretch_is_refused_or_still_has_all_its_text(content):
    dice, refused = random.Random(1), 0
    for _ in range(100):
        start, length = dice.randrange(len(content)), dice.randint(100, 600)
        broken = content[:start] + dice.choice([b"", bytes(length)]) + content[start + length :]
        try:
            assert texts(run_steps(broken, TURN).content) == PAGES
        except PdfUnsupported:
            refused += 1
    assert refused > 50
