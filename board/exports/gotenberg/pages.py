"""The fields that choose pages: page selections, splitting and rotation."""

import re

from ..steps import AnyStep
from ..steps.pages import Rotate, Select, Split
from .form import GotenbergForm
from .values import boolean, bounded, integer

CANNOT_SPLIT = (
    "The requested split mode is not supported, or no PDF engine could process it. "
    "Valid modes: 'intervals', 'pages'."
)

# The last page is `l` to pdfcpu, `z` to qpdf and `end` to PDFtk. `l-2` is two pages before it.
_PAGE = r"r?[1-9][0-9]{0,5}|l(?:-[0-9]{1,5})?|z|end"
_PART = re.compile(rf"([!nx]?)(?:(even|odd)|({_PAGE})?(-)?({_PAGE})?)")
_MAX_SELECTION = 1000


def page_set(selection: str) -> str:
    """A page selection of any of Gotenberg's engines, as the steps take it.

    As in pdfcpu, the pages keep their order and those beyond the end are ignored.
    """
    if len(selection) > _MAX_SELECTION:
        raise ValueError(f"more than {_MAX_SELECTION:,} characters")
    return "among " + ",".join(map(_part, "".join(selection.split()).split(",")))


def _part(text: str) -> str:
    found = _PART.fullmatch(text)
    if not found or not (found[2] or found[3] or found[5]) or (found[5] and not found[4]):
        raise ValueError("wrong value, expected pages such as 1-3,7 or 2-l or odd or 1-,!4")
    negation, every_second, first, dash, last = found.groups("")
    return ("!" if negation else "") + (every_second or _page(first) + dash + _page(last))


def _page(text: str) -> str:
    if text.startswith(("l", "z", "end")):
        return f"r{int(text.partition('-')[2] or 0) + 1}"
    return text


def split_steps(form: GotenbergForm) -> list[AnyStep]:
    mode, span = form.read("splitMode", _mode, None), form.text("splitSpan")
    every = None
    if mode:
        form.require("splitSpan")
    if mode == "intervals":
        every = form.read("splitSpan", lambda text: bounded(text.strip(), 1, 999_999), None)

    def unified(text: str) -> bool:
        if (unify := boolean(text)) and not form.text("splitMode"):
            form.ignore("splitUnify")
        elif unify and mode != "pages":
            raise ValueError(f"unify is not available for split mode '{mode or ''}'")
        return unify

    unify = form.read("splitUnify", unified, False)
    if not span:
        return []
    if mode is None:
        form.require("splitMode")
        return []
    split = Split(op="split", every=every, from_zero=True)
    if mode == "intervals":
        return [split]
    try:
        select = Select(op="select", pages=page_set(span))
    except ValueError:
        form.refuse(CANNOT_SPLIT)
        return []
    return [select] if unify else [select, split]


def _mode(text: str) -> str:
    if text not in ("intervals", "pages"):
        raise ValueError("wrong value, expected either 'intervals' or 'pages'")
    return text


def rotate_steps(form: GotenbergForm) -> list[Rotate]:
    if not (angle := form.read("rotateAngle", _angle, 0)):
        form.ignore("rotatePages")
        return []
    pages = form.read("rotatePages", page_set, None)
    return form.step("rotatePages", Rotate, op="rotate", angle=angle, pages=pages)


def _angle(text: str) -> int:
    """Some clients write 0 for no rotation."""
    if (angle := integer(text)) not in (0, 90, 180, 270):
        raise ValueError("wrong value, expected 90, 180, or 270")
    return angle
