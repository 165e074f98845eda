"""Prepares text and CSV files, whose encoding and separator LibreOffice would ask a person for."""

import codecs
import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from charset_normalizer import from_bytes

from .messages import Conversion, NotConverted

CSV_FILTER = "Text - txt - csv (StarCalc)"
_TEXT, _TABLES = {".txt", ".text"}, {".csv", ".tsv", ".tab"}
# Programs often give these names to plain text, because Word and Excel open it all the same.
_MAYBE_TEXT, _MAYBE_TABLES = {".doc"}, {".xls"}
_MARKUP = re.compile(r"\s*(<|\{\\rtf|MIME-Version:|ID;P)", re.IGNORECASE)
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_MARKS = {
    codecs.BOM_UTF32_LE: "utf_32",
    codecs.BOM_UTF32_BE: "utf_32",
    codecs.BOM_UTF16_LE: "utf_16",
    codecs.BOM_UTF16_BE: "utf_16",
    codecs.BOM_UTF8: "utf_8_sig",
}
_GUESSED = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1255", "cp1256", "cp874"]
_GUESSED += ["cp932", "gb18030", "cp949", "cp950", "utf_16_le", "utf_16_be"]
_DECLARED = ["latin_1", "iso8859_2", "iso8859_15", "cp1254", "cp1257", "cp437", "cp850", "koi8_r"]
_DECLARED += ["shift_jis", "euc_jp", "euc_kr", "gbk", "gb2312", "big5", "mac_roman", "ascii"]
_SAMPLE_ROWS = 200
_QUOTE, _UTF_8, _AS_TEXT = ord('"'), 76, 2  # As LibreOffice's CSV filter numbers them.


def warm_up() -> None:
    """A child cannot import. Reading a ZIP needs one of these codecs too."""
    for name in (*_MARKS.values(), *_GUESSED, *_DECLARED):
        codecs.lookup(name)
    _decode("Ångström, naïve café".encode("cp1252"), None)


def prepare(request: Conversion) -> tuple[bytes, dict[str, str]] | None:
    """The content in UTF-8, and how to load it. None if the file is not plain text."""
    suffix = request.suffix.lower()
    if suffix not in _TEXT | _TABLES | _MAYBE_TEXT | _MAYBE_TABLES:
        return None
    is_certain = suffix in _TEXT | _TABLES
    if not is_certain and b"\0" in request.content and not request.content.startswith((*_MARKS,)):
        return None
    text = _decode(request.content, request.charset)
    if text is None or _BINARY.search(text):
        if is_certain:
            raise NotConverted("unreadable", "The file is not text in any known encoding.")
        return None
    if not is_certain and _MARKUP.match(text):
        return None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if suffix in _TEXT:
        return text.encode(), {"FilterName": "Text (encoded)", "FilterOptions": "UTF8,LF,,,"}
    if suffix in _MAYBE_TEXT:
        return None
    separator = "\t" if suffix in (".tsv", ".tab") else _separator(text)
    if named := re.match(r"sep=(.)\n", text):  # Excel's way to name it.
        separator, text = named[1], text[named.end() :]
    if not is_certain and separator not in text:
        return None
    # As text, 007 keeps its zeros, 1-2 is no date and =1+1 is no formula.
    columns = min(max(line.count(separator) for line in text.split("\n")) + 1, 16384)
    formats = "/".join(f"{column}/{_AS_TEXT}" for column in range(1, columns + 1))
    options = f"{ord(separator)},{_QUOTE},{_UTF_8},1,{formats},0,true,false,,,,,false"
    return text.encode(), {"FilterName": CSV_FILTER, "FilterOptions": options}


def _decode(content: bytes, declared: str | None) -> str | None:
    marked = next((name for mark, name in _MARKS.items() if content.startswith(mark)), None)
    for name in filter(None, (marked, declared, None if b"\0" in content else "utf_8")):
        with suppress(ValueError, LookupError):
            return content.decode(name)
    # A table of codes and figures looks like noise, so no amount of it rules an encoding out.
    guesses = from_bytes(content, threshold=10, cp_isolation=_GUESSED, preemptive_behaviour=False)
    if (best := guesses.best()) is None:
        return None
    western = (each for each in guesses if "cp1252" in each.could_be_from_charset)
    # Where Latin letters abound, a few others say too little to choose a rarer encoding.
    is_latin = 4 * len(re.findall(rb"[\x80-\xff]", content)) < len(re.findall(rb"[a-z]", content))
    margin = 0.1 if is_latin else -0.001
    return str(next((each for each in western if each.chaos <= best.chaos + margin), best))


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
