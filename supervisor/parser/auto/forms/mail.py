"""The files that a mail carries, also inside the messages that it forwards."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from email.message import Message
from email.parser import BytesParser
from email.policy import compat32

from ...refusal import over_limit
from .kinds import FileKind, kind_of

MOST_PARTS = 200  # In the mail and in all that it forwards. This also bounds their depth.
LONGEST_NAME = 200


@dataclass(frozen=True, eq=False)
class Attachment:
    name: str
    data: bytes
    kind: FileKind
    is_in_the_text: bool  # As a logo in a signature is.


def attachments_of(data: bytes) -> list[Attachment]:
    return list(_Reader().attachments(data))


class _Reader:
    def __init__(self) -> None:
        self._parts = self._files = 0

    def attachments(self, data: bytes) -> Iterator[Attachment]:
        policy = compat32.clone(message_factory=self._new_part)
        message = BytesParser(policy=policy).parsebytes(data.removeprefix(codecs.BOM_UTF8).lstrip())
        for part in message.walk():
            content, name = part.get_payload(decode=True), _name_of(part)
            is_the_text = part.get_content_type() in ("text/plain", "text/html") and not name
            if not isinstance(content, bytes) or not content or is_the_text:
                continue
            if (kind := kind_of(content)) == "mail":
                yield from self.attachments(content)
                continue
            self._files += 1
            is_shown = "Content-ID" in part and part.get_content_disposition() != "attachment"
            yield Attachment(name or f"attachment {self._files}", content, kind, is_shown)

    def _new_part(self, policy: object = None) -> Message:
        """The parser's time grows with the square of the depth, so it is stopped from inside."""
        self._parts += 1
        if self._parts > MOST_PARTS:
            raise over_limit(
                "too_many_parts",
                f"The mail has more than {MOST_PARTS} parts or forwarded messages. Save the "
                "invoice from it, and send that.",
            )
        return Message()


def _name_of(part: Message) -> str:
    name = part.get_filename() or ""
    with suppress(HeaderParseError, LookupError, UnicodeError):
        name = str(make_header(decode_header(name)))
    return " ".join(name.split())[:LONGEST_NAME]


def warm_up() -> None:
    """Load the encodings in which a file's name is likely to be written."""
    for encoding in ("ascii", "latin_1", "iso8859_2", "iso8859_15", "raw_unicode_escape"):
        codecs.lookup(encoding)
    attachments_of(
        b"Content-Type: application/pdf; name*=utf-8''a\nContent-Transfer-Encoding: base64\n\nAA=="
    )
