"""How a reader says that it will not read a source."""

from typing import Any

from .messages import Refused

LONGEST_QUOTE = 60


class Refusal(Exception):
    """Ends a comparison. `reason` is stable for programs; `place` is a page, row or cell."""

    def __init__(self, code: str, reason: str, message: str, **place: Any) -> None:
        super().__init__(reason)  # Not the message: a traceback must not show the document.
        self.reason = reason
        self.refused = Refused(code, message, {"reason": reason, **place})

    def adding(self, sentence: str = "", **members: Any) -> "Refusal":
        """The same refusal with one more sentence, or with those members that are not empty."""
        refused = self.refused
        extra = refused.extra | {name: value for name, value in members.items() if value}
        return Refusal(refused.code, message=f"{refused.message} {sentence}".rstrip(), **extra)


def unsupported(reason: str, message: str, **place: Any) -> Refusal:
    return Refusal("invoice_unsupported", reason, message, **place)


def invalid_csv(reason: str, message: str, **place: Any) -> Refusal:
    return Refusal("csv_invalid", reason, message, **place)


def malformed_csv(row: int, error: Exception) -> Refusal:
    message = f"The order, row {row}: this is not valid CSV ({error}). Check its quotes."
    return invalid_csv("malformed_csv", message, row=row)


def over_limit(reason: str, message: str, **place: Any) -> Refusal:
    return Refusal("limit_exceeded", reason, message, **place)


def quote(text: str) -> str:
    """A document's text for a message: short, and with unprintable characters spelled out."""
    return repr(text[:LONGEST_QUOTE]) + ("..." if len(text) > LONGEST_QUOTE else "")
