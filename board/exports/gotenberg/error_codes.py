"""Which errors must end with their code, even where Gotenberg has a text of its own.

Tympan's first release had two of Gotenberg's routes, and ended every error there with its code.
A program that was written for it may look for that. It cannot have used a field that was refused.
"""

from .form import GotenbergForm

_FIRST_ROUTES = ("/forms/chromium/convert/html", "/forms/chromium/convert/markdown")
# Switches are left out, because they were accepted when they were off.
_REFUSED_AT_FIRST = (
    *("cookies", "userAgent", "extraHttpHeaders", "failOnResourceHttpStatusCodes", "downloadFrom"),
    *("metadata", "pdfa", "userPassword", "ownerPassword", "splitMode"),
    *("stampSource", "watermarkSource"),
)


def keeps_its_code(path: str, form: GotenbergForm | None) -> bool:
    """`form` is None if the request failed before any of it was read."""
    texts = [form.text(name).strip() for name in _REFUSED_AT_FIRST] if form else []
    return path in _FIRST_ROUTES and all(text in ("", "[]", "{}", "null") for text in texts)
