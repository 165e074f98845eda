"""Prepares text and CSV files, whose encoding and separator LibreOffice would ask a person for."""

import codecs
import csv
import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from charset_normalizer import from_bytes

from .messages import Conversion, NotConverted, Notice

CSV_FILTER = "Text - txt - csv (StarCalc)"
_TEXT, _TABLES = {".txt", ".text"}, {".csv", ".tsv", ".tab"}
# Programs often give this name to a CSV file, because Excel opens it all the same.
_MAYBE_TABLES = {".xls"}
_MARKUP = re.compile(r"\s*(<|\{\\rtf|MIME-Version:|ID;P)", re.IGNORECASE)
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_MARKS = {
    codecs.BOM_UTF32_LE: "utf_32",
    codecs.BOM_UTF32_BE: "utf_32",
    codecs.BOM_UTF16_LE: "utf_16",
    codecs.BOM_UTF16_BE: "utf_16",
    codecs.BOM_UTF8: "utf_8_sig",
}
# In Windows-1252 these would be a whole word of accented letters, or a symbol inside a word.
_NOT_WESTERN = re.compile(rb"[\x81-\x9f\xa1-\xff]{4}|[a-z][\xa3\xa5\xb3\xb9\xbe\xbf][a-z]")
_KANA = re.compile("[\u3041-\u30ff]{2}")
_GUESSED = ["cp1250", "cp1252", "cp1251", "cp1253", "cp1255", "cp1256", "cp874"]
_GUESSED += ["cp932", "gb18030", "cp949", "cp950"]
_WIDE = ["utf_16_le", "utf_16_be"]
_DECLARED = ["latin_1", "iso8859_2", "iso8859_15", "cp1254", "cp1257", "cp437", "cp850", "koi8_r"]
_DECLARED += ["shift_jis", "euc_jp", "euc_kr", "gbk", "gb2312", "big5", "mac_roman", "ascii"]
_SAMPLE_ROWS = 200
_QUOTE, _UTF_8, _AS_TEXT = ord('"'), 76, 2  # As LibreOffice's CSV filter numbers them.


@dataclass(frozen=True, repr=False)
class PlainText:
    content: bytes  # In UTF-8.
    arguments: dict[str, str]  # For loading it.
    notices: list[Notice]


def warm_up() -> None:
    """A child cannot import. Reading a ZIP needs one of these codecs too."""
    for name in (*_MARKS.values(), *_GUESSED, *_WIDE, *_DECLARED):
        codecs.lookup(name)
    _decode("Счёт на оплату".encode("cp1251"), None)


def prepare(request: Conversion) -> PlainText | None:
    """None if the file is not plain text."""
    suffix = request.suffix.lower()
    if suffix not in _TEXT | _TABLES | _MAYBE_TABLES:
        return None
    is_certain = suffix in _TEXT | _TABLES
    if not is_certain and b"\0" in request.content and not request.content.startswith((*_MARKS,)):
        return None
    text, notices = _decode(request.content, request.charset)
    if text is None or _BINARY.search(text):
        if is_certain:
            raise NotConverted("unreadable", "The file is not text in any known encoding.")
        return None
    if not is_certain and _MARKUP.match(text):
        return None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if suffix in _TEXT:
        arguments = {"FilterName": "Text (encoded)", "FilterOptions": "UTF8,LF,,,"}
        return PlainText(text.encode(), arguments, notices)
    separator = "\t" if suffix in (".tsv", ".tab") else _separator(text)
    if named := re.match(r"sep=(.)\n", text):  # Excel's way to name it.
        separator, text = named[1], text[named.end() :]
    if not is_certain and separator not in text:
        return None
    # As text, 007 keeps its zeros, 1-2 is no date and =1+1 is no formula.
    columns = min(max(line.count(separator) for line in text.split("\n")) + 1, 16384)
    formats = "/".join(f"{column}/{_AS_TEXT}" for column in range(1, columns + 1))
    options = f"{ord(separator)},{_QUOTE},{_UTF_8},1,{formats},0,true,false,,,,,false"
    return PlainText(text.encode(), {"FilterName": CSV_FILTER, "FilterOptions": options}, notices)


def _decode(content: bytes, declared: str | None) -> tuple[str | None, list[Notice]]:
    marked = next((name for mark, name in _MARKS.items() if content.startswith(mark)), None)
    if b"\0" in content:
        halves = zip(_WIDE, (content[1::2], content[::2]), strict=True)
        likely = [name for name, high in halves if 2 * high.count(0) > len(high)]
    else:
        likely = ["utf_8"] if _NOT_WESTERN.search(content) else ["utf_8", "cp1252"]
    for name in filter(None, (marked, declared, *likely)):
        with suppress(ValueError, LookupError):
            return content.decode(name), []
    # A table of codes and figures looks like noise, so no amount of it rules an encoding out.
    guesses = from_bytes(content, threshold=10, cp_isolation=_GUESSED, preemptive_behaviour=False)
    japanese = (each for each in guesses if each.encoding == "cp932" and _KANA.search(str(each)))
    if (best := next(japanese, guesses.best())) is None:
        return None, []
    message = f"The text is not in UTF-8, and was taken to be in {best.encoding}. Save it as UTF-8."
    return str(best), [Notice("encoding_guessed", message)]


def _separator(text: str) -> str:
    """The one that gives the most rows the same number of cells."""

    def score(separator: str) -> tuple[int, int]:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            rows = islice(csv.reader(io.StringIO(text), delimiter=separator), _SAMPLE_ROWS)
            widths.update(len(row) for row in rows if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    # A comma may be a decimal mark, so it loses a tie.
    return max("\t;,|", key=score)
