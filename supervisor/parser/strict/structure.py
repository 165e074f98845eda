"""The inspection of a PDF's objects, before any stream is decoded or any text extracted."""

from collections.abc import Iterable, Iterator
from typing import Any

from pypdf import PdfReader
from pypdf.generic import DictionaryObject, IndirectObject, NullObject, StreamObject

from .exclusions import excluded

# Symbol and ZapfDingbats are standard too, but draw other signs than the letters extracted.
FONTS = [
    *(f"/Times-{style}" for style in ("Roman", "Bold", "Italic", "BoldItalic")),
    *(f"/Helvetica{style}" for style in ("", "-Bold", "-Oblique", "-BoldOblique")),
    *(f"/Courier{style}" for style in ("", "-Bold", "-Oblique", "-BoldOblique")),
]
ENCODINGS = ("/WinAnsiEncoding", "/MacRomanEncoding", "/StandardEncoding")
ACTIONS = (
    "/GoTo /GoToR /GoToE /GoToDp /GoTo3DView /Launch /Thread /URI /Sound /Movie /Hide /Named "
    "/SubmitForm /ResetForm /ImportData /SetOCGState /Rendition /Trans /JavaScript "
    "/RichMediaExecute"
)

# What marks a dictionary as excluded: an entry with a given value, or one that is not empty.
MARKING_VALUES = {
    ("/Type", "/XRef"): "xref_stream",
    ("/Type", "/ObjStm"): "xref_stream",
    ("/Subtype", "/Image"): "image",
    ("/Subtype", "/Form"): "xobject",
    ("/Type", "/XObject"): "xobject",
    ("/Subtype", "/Widget"): "form",
    ("/Subtype", "/FileAttachment"): "attachment",
    ("/Type", "/EmbeddedFile"): "attachment",
    ("/Type", "/Filespec"): "attachment",
    ("/Type", "/Annot"): "annotation",
    ("/Type", "/Action"): "action",
    **{("/S", action): "action" for action in ACTIONS.split()},
}
MARKING_KEYS = {
    "/XRefStm": "xref_stream",
    "/XObject": "xobject",
    "/FontFile": "embedded_font",
    "/FontFile2": "embedded_font",
    "/FontFile3": "embedded_font",
    "/ToUnicode": "to_unicode",
    "/AcroForm": "form",
    "/XFA": "form",
    "/Annots": "annotation",
    "/EmbeddedFiles": "attachment",
    "/EF": "attachment",
    "/AF": "attachment",
    "/AA": "action",
    "/JavaScript": "action",
    "/JS": "action",
    "/OCProperties": "hidden_text",
    "/PaintType": "unaccounted_text",  # A tiling pattern, whose text is never extracted.
}
# One feature often leaves several marks: a form is also annotations, an image also an XObject.
PRECEDENCE = (
    "xref_stream form attachment annotation action image xobject embedded_font to_unicode font "
    "font_encoding hidden_text unaccounted_text"
)


def entry(dictionary: Any, key: str) -> Any:
    """An entry's value with any reference followed, or `None` if it is absent or null."""
    value = dictionary[key] if key in dictionary else None  # noqa: SIM401  # `get` follows none.
    return None if isinstance(value, NullObject) else value


def inspect(reader: PdfReader) -> list[StreamObject]:
    """Refuse a file that holds anything excluded, in use or not. Returns all of its streams."""
    listed = [
        IndirectObject(number, generation, reader)
        for generation, offsets in reader.xref.items()
        for number in offsets
        if number and not reader.xref_free_entry.get(generation, {}).get(number)
    ]
    dictionaries = list(_dictionaries([reader.trailer, *listed]))
    marks = {reason: found for found in dictionaries for reason in _marks(found)}
    if marks:
        reason = min(marks, key=PRECEDENCE.split().index)
        raise excluded(reason, _page_with(marks[reason], reader))
    return [found for found in dictionaries if isinstance(found, StreamObject)]


def _dictionaries(roots: Iterable[Any], *, skip: tuple[str, ...] = ()) -> Iterator[Any]:
    """Each dictionary that can be reached from the roots, but not through a key in `skip`."""
    pending, seen = list(roots), set()
    while pending:
        found = pending.pop().get_object()
        if not isinstance(found, dict | list) or id(found) in seen:
            continue
        seen.add(id(found))
        if isinstance(found, list):
            pending.extend(found)
        else:
            yield found
            pending.extend(value for key, value in found.items() if key not in skip)


def _page_with(target: DictionaryObject, reader: PdfReader) -> int | None:
    for number, page in enumerate(reader.pages, 1):
        reached = _dictionaries([page.indirect_reference], skip=("/Parent", "/Dest", "/D"))
        if any(found is target for found in reached):
            return number
    return None


def _marks(dictionary: DictionaryObject) -> Iterator[str]:
    for key in dictionary:
        value = entry(dictionary, key)
        if isinstance(value, str) and (key, value) in MARKING_VALUES:
            yield MARKING_VALUES[key, value]
        # A font's key is whatever name its writer chose for it.
        if key in MARKING_KEYS and _holds_something(value) and not _is_font(value):
            yield MARKING_KEYS[key]
    # As an array it is no action, only the place at which to open the file.
    if isinstance(entry(dictionary, "/OpenAction"), dict):
        yield "action"
    if isinstance(dictionary, StreamObject) and "/F" in dictionary:
        yield "attachment"
    if _is_font(dictionary):
        yield from _font_marks(dictionary)
    if isinstance(fonts := entry(dictionary, "/Font"), dict):
        for name in fonts:
            yield from _font_marks(entry(fonts, name))


def _holds_something(value: Any) -> bool:
    return isinstance(value, StreamObject) or value not in (None, {}, [])


def _is_font(value: Any) -> bool:
    return isinstance(value, dict) and entry(value, "/Type") == "/Font"


def _font_marks(font: Any) -> Iterator[str]:
    is_type_1 = _is_font(font) and entry(font, "/Subtype") == "/Type1"
    if not is_type_1 or entry(font, "/BaseFont") not in FONTS:
        yield "font"
    elif entry(font, "/Encoding") not in ENCODINGS:
        yield "font_encoding"
