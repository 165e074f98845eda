"""The files that a mail carries, also inside the messages that it forwards."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from email.errors import MessageError
from email.message import Message
from email.parser import BytesParser
from email.policy import compat32, default

from ...refusal import over_limit
from .kinds import FileKind, kind_of

MOST_PARTS = 200  # In the mail and in all that it forwards. This also bounds their depth.
LONGEST_NAME, LONGEST_HEADER = 200, 2000
TRANSFER_ENCODING = "Content-Transfer-Encoding"


@dataclass(frozen=True, eq=False)
class Attachment:
    name: str
    data: bytes
    kind: FileKind
    is_in_the_text: bool  # As a logo in a signature is.


def attachments_of(data: bytes) -> list[Attachment]:
    return list(_Reader().attachments(data))


class _Part(Message):
    def set_raw(self, name: str, value: str) -> None:
        """The time to parse a header's parameters grows with the square of its length."""
        super().set_raw(name, value[:LONGEST_HEADER])


class _Reader:
    def __init__(self) -> None:
        self._parts = self._files = 0

    def attachments(self, data: bytes) -> Iterator[Attachment]:
        policy = compat32.clone(message_factory=self._new_part)
        message = BytesParser(policy=policy).parsebytes(data.removeprefix(codecs.BOM_UTF8).lstrip())
        for part in message.walk():
            if encoding := part[TRANSFER_ENCODING]:  # With a space after it, it would be ignored.
                part.replace_header(TRANSFER_ENCODING, str(encoding).strip())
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
        return _Part()


def _name_of(part: Message) -> str:
    """The newer policy decodes every way of writing a name, but fails on some damaged headers."""
    strict = copy(part)
    strict.policy = default
    with suppress(ValueError, LookupError, AttributeError, RecursionError, MessageError):
        return " ".join((strict.get_filename() or "").split())[:LONGEST_NAME]
    return ""


def warm_up() -> None:
    """Load what a mail needs, but for the code pages that XML needs too."""
    for encoding in ("ascii", "koi8_r", "raw_unicode_escape"):
        codecs.lookup(encoding)
    attachments_of(b"Content-Type: a/b; name*=utf-8''c\nContent-Transfer-Encoding: base64\n\nAA==")
