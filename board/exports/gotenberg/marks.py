"""The fields of stamps and watermarks."""

import re
from itertools import zip_longest
from typing import Literal

from ..steps import MAX_STEPS
from ..steps.marks import Stamp, Watermark
from .form import INVALID, GotenbergForm
from .mark_options import appearance
from .pages import page_set
from .values import unmarshal

Kind = Literal["stamp", "watermark"]

PARTS = ("Source", "Expression", "Pages", "Options")
_IN_TEXT = {"\\n": "\n", "%p": "{page}", "%P": "{pages}", "%%": "%"}


def mark_steps(form: GotenbergForm, kind: Kind) -> list[Stamp | Watermark]:
    """Each field may be repeated. The first of each makes the first mark, and so on.

    The marks that need a file take the uploaded ones in turn.
    """
    files = iter(form.uploaded(kind))
    rows = [*filter(any, zip_longest(*(form.texts(kind + part) for part in PARTS), fillvalue=""))]
    if not any(source or expression for source, expression, *_ in rows):
        form.ignore(f"{kind}Pages", f"{kind}Options")
        rows = []
    steps: list[Stamp | Watermark] = []
    for source, expression, pages, options in rows[: MAX_STEPS + 1]:
        if not source:
            form.fault(f"form field '{kind}Source' is required")
        if not form.parse(f"{kind}Source", source, _source, None):
            continue
        members = _appearance(form, kind, source, options)
        members["pages"] = form.parse(f"{kind}Pages", pages, page_set, None)
        if source == "text":
            if not expression:
                form.fault(f"form field '{kind}Expression' is required")
            members["text"] = form.parse(f"{kind}Expression", expression, _text, None)
        elif upload := next(files, None):
            members["file"] = form.as_asset(upload)
        else:
            form.refuse(f"{INVALID}a {kind} file is required for image or pdf source")
        about = f"{kind}Expression, {kind}Pages, {kind}Options"
        model: type[Stamp | Watermark] = Stamp if kind == "stamp" else Watermark
        steps += form.step(about, model, op=kind, **members)
    if unused := next(files, None):
        needs = f"needs a '{kind}Source' of 'image' or 'pdf'"
        form.refuse(f"{INVALID}the {kind} file '{unused.name}' {needs}")
    return steps


def _source(text: str) -> str:
    if text not in ("text", "image", "pdf"):
        raise ValueError("wrong value, expected either 'text', 'image' or 'pdf'")
    return text


def _text(expression: str) -> str:
    def replacement(found: re.Match[str]) -> str:
        if found[0] not in _IN_TEXT:
            raise ValueError(f"Tympan does not support {found[0]}")
        return _IN_TEXT[found[0]]

    return re.sub(r"\\n|%(?:p[0-9]?|[P%tv])", replacement, expression)


def _appearance(form: GotenbergForm, kind: Kind, source: str, options: str) -> dict[str, object]:
    name = f"{kind}Options"

    def parse(text: str) -> dict[str, object]:
        return appearance(unmarshal(name, text), is_text=source == "text")

    return form.parse(name, options or "{}", parse, {})
