"""How text and CSV files are prepared, which needs no LibreOffice."""

import csv
import io
import random

import pytest

from tympan.supervisor.office.messages import Conversion, NotConverted
from tympan.supervisor.office.plain_text import prepare

WESTERN = "vare;pris\nBlåbærsyltetøy;12,50 €\nCrème brûlée;Größe 3\n"


@pytest.mark.parametrize("encoding", ["utf_8", "utf_8_sig", "utf_16", "utf_16_le", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encoding_and_line_ends_make_no_difference(encoding, newline):
    content = WESTERN.replace("\n", newline).encode(encoding)
    prepared = prepare(Conversion(content, ".csv"))
    assert (prepared.content.decode(), prepared.notices) == (WESTERN, [])


@pytest.mark.parametrize(
    ("text", "encoding", "declared", "is_guessed"),
    [
        ("Счёт на оплату товаров, которые были доставлены в прошлом месяце.", "cp1251", None, True),
        ("請求書をお送りします。ご確認のほど、よろしくお願いいたします。", "cp932", None, True),
        ("Müller", "cp1252", None, False),
        ("Łódź", "cp1250", "windows-1250", False),
        ("naïve", "utf_8", "no such charset", False),
    ],
)
def test_other_encodings_are_detected_or_declared(text, encoding, declared, is_guessed):
    prepared = prepare(Conversion(text.encode(encoding), ".txt", charset=declared))
    assert (prepared.content.decode(), bool(prepared.notices)) == (text, is_guessed)


def test_the_separator_is_found_whatever_the_cells_hold():
    chance = random.Random(1)
    for _ in range(200):
        separator, width = chance.choice(",;\t|"), chance.randint(2, 6)
        cells = ["1,50", "a; b", "x", 'say "hi"', "two\nlines", "", "a|b"]
        rows = [list("abcdef"[:width]), *(chance.choices(cells, k=width) for _ in range(5))]
        csv.writer(written := io.StringIO(), delimiter=separator).writerows(rows)
        arguments = prepare(Conversion(written.getvalue().encode(), ".csv")).arguments
        assert arguments["FilterOptions"].startswith(f"{ord(separator)},")


def test_bytes_that_are_no_text_are_refused():
    for seed in range(20):
        with pytest.raises(NotConverted, match="not text"):
            prepare(Conversion(random.Random(seed).randbytes(2000), ".txt"))
