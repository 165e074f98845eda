"""Has LibreOffice open a file, and tells why if it cannot."""

import re
from pathlib import Path
from urllib.parse import quote

from . import plain_text, uno
from .library import HERE, Office
from .messages import Conversion, NotConverted
from .scrolling import scrolled_to_start
from .uno import Object, Typed, UnoError

_NEVER_RUN_MACROS = _NEVER_UPDATE_LINKS = Typed("short", 0)
_TEXT_FILTERS = ("Text", "Text (encoded)", plain_text.CSV_FILTER)
_FOLDER = "input"
# How a ZIP, a PNG and a JPEG begin, and what each has at its end. LibreOffice would print the
# first half of a picture, and takes some halves of a ZIP for text in an old format.
_ENDS = {b"PK\x03\x04": b"PK\x05\x06", b"\x89PNG": b"IEND", b"\xff\xd8\xff": b"\xff\xd9"}
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
# The stream that holds a newer file, and the size and token by which a .ppt says it is encrypted.
_ENCRYPTED = ("EncryptedPackage".encode("utf-16-le"), b"\x14\0\0\0\xdf\xc4\xd1\xf3")


class _Questions:
    """Answers LibreOffice where it would ask a person. It gives the password once, and no more."""

    def __init__(self, password: str | None) -> None:
        self._password = password
        self.passwords_asked = 0

    def answer(self, question: Object) -> None:
        kind = question.call("task.XInteractionRequest.getRequest")["type"]
        wanted = "task.XInteractionAbort"
        if "Password" in kind:
            self.passwords_asked += 1
            if self._password and self.passwords_asked == 1:
                wanted = "task.XInteractionPassword"
        elif kind.endswith("FilterOptionsRequest"):
            wanted = "document.XInteractionFilterOptions"
        elif "ErrorCodeRequest" in kind:
            wanted = "task.XInteractionApprove"  # It is offered only if the error is a warning.
        for choice in question.call("task.XInteractionRequest.getContinuations"):
            if choice.query(wanted):
                if wanted == "task.XInteractionPassword":
                    choice.call(f"{wanted}.setPassword", self._password)
                choice.call("task.XInteractionContinuation.select")


def load(office: Office, request: Conversion, text: plain_text.PlainText | None) -> Object:
    if not request.content:
        raise NotConverted("unreadable", "The file is empty.")
    for start, end in _ENDS.items():
        if request.content.startswith(start) and end not in request.content:
            raise NotConverted("unreadable", "The file is cut short. Send all of it.")
    content, arguments = (text.content, text.arguments) if text else (request.content, {})
    if request.export.get("SinglePageSheets"):
        content = scrolled_to_start(content)
    path = Path(_FOLDER, _file_name(request))
    path.parent.mkdir()
    path.write_bytes(content)
    questions = _Questions(request.password)
    try:
        document = office.load(
            f"file://{HERE}/{quote(str(path))}",
            InteractionHandler=uno.implement("task.XInteractionHandler", questions.answer),
            MacroExecutionMode=_NEVER_RUN_MACROS,
            UpdateDocMode=_NEVER_UPDATE_LINKS,
            **arguments,
        )
    except UnoError:
        document = None
    if questions.passwords_asked and not request.password:
        raise NotConverted("password_needed", "The file is encrypted. Give its password.")
    if questions.passwords_asked and document is None:
        raise NotConverted("password_wrong", "The password does not open the file.")
    if document is None and _is_encrypted(request.content):
        raise NotConverted(
            "encryption_unknown",
            "The file is encrypted in a way that LibreOffice cannot open, even with its password. "
            "Save it without a password.",
        )
    if document is None or (text is None and _is_guess(filter_of(document), request)):
        raise NotConverted(
            "unreadable", "LibreOffice cannot read the file. It is damaged, or of another kind."
        )
    if request.password and not questions.passwords_asked:
        raise NotConverted("password_not_needed", "The file is not encrypted. Give no password.")
    return document


def supports(thing: Object, service: str) -> bool:
    return bool(thing.call("lang.XServiceInfo.supportsService", uno.PREFIX + service))


def filter_of(document: Object) -> str:
    arguments = document.call("frame.XModel.getArgs")
    return next((each["Value"] for each in arguments if each["Name"] == "FilterName"), "")


def _is_encrypted(content: bytes) -> bool:
    return content.startswith(_COMPOUND_FILE) and any(mark in content for mark in _ENCRYPTED)


def _is_guess(used_filter: str, request: Conversion) -> bool:
    """LibreOffice shows what it does not recognise as text, or as WordPerfect's first format."""
    if used_filter == "WordPerfect":
        return not request.content.startswith(b"\xffWPC") and "wp" not in request.suffix.lower()
    return used_filter in _TEXT_FILTERS


def _file_name(request: Conversion) -> str:
    stem = re.sub(r"[/\x00-\x1f]", "_", request.stem).encode(errors="replace")[:200]
    suffix = re.sub(r"[^a-z0-9]", "", request.suffix.lower())[:16]
    return f"{stem.decode(errors='ignore') or 'document'}.{suffix or 'bin'}"
