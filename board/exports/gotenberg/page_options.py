"""The fields on what Chromium makes of a page: the paper of a PDF, or the frame of a screenshot."""

from dataclasses import replace

import pydantic

from ....supervisor.browser.messages import PrintOptions
from ..options import SIDES, Options, omitted_at
from .finish import finish_steps
from .form import GotenbergForm
from .values import inches, integer, number

MAX_MARKUP_BYTES = 4 * 2**20 + 8  # Too much for a header, even at four bytes a character.
PICTURE_FORMATS = ("png", "jpeg", "webp")


class GotenbergOptions(Options):
    """With the print options that only Gotenberg's routes can ask for."""

    verbatim: bool = True
    needs_code: bool = True
    needs_boolean: bool = True
    prefer_css_size: bool = False
    page_background: bool = True
    media_features: dict[str, str] = pydantic.Field(max_length=50)
    needs_files: bool
    one_page: bool = omitted_at(False)
    needs_scripts: bool = omitted_at(False)
    failing_statuses: tuple[int, ...] | None = omitted_at(None)
    failing_asset_statuses: tuple[int, ...] = omitted_at(())
    ignored_status_domains: tuple[str, ...] = omitted_at(())
    waits_for_idle_network: bool = omitted_at(False)
    waits_on_screen: bool = omitted_at(False)
    quick: bool = omitted_at(False)

    def for_printing(self) -> PrintOptions:
        statuses = self.failing_statuses
        return replace(
            super().for_printing(),
            failing_statuses=None if statuses is None else frozenset(statuses),
            failing_asset_statuses=frozenset(self.failing_asset_statuses),
        )


def pdf_options(form: GotenbergForm) -> dict[str, object]:
    """The fields are read in the order in which Gotenberg lists their faults."""
    is_landscape, has_background = form.switch("landscape"), form.switch("printBackground")
    scale, is_one_page = form.read("scale", number, 1.0), form.switch("singlePage")
    paper = [form.read("paperWidth", inches, 8.5), form.read("paperHeight", inches, 11.0)]
    margins = {
        side: form.read(f"margin{side.title()}", inches, 0.39)
        for side in ("top", "bottom", "left", "right")
    }
    if form.switch("omitBackground") and not has_background:
        form.refuse("omitBackground requires printBackground set to true")
    if is_one_page:
        form.ignore("nativePageRanges")
    files = dict(form.files)
    return {
        "paper": "{:f}x{:f}in".format(*(reversed(paper) if is_landscape else paper)),
        "margin": " ".join(f"{margins[side]:f}in" for side in SIDES),
        "scale": scale,
        "page_background": has_background,
        "page_ranges": None if is_one_page else form.text("nativePageRanges") or None,
        "one_page": is_one_page,
        "fit_width": is_one_page and is_landscape,  # There Gotenberg widens the paper to fit.
        "header_html": _markup(files.get("header.html", b"")),
        "footer_html": _markup(files.get("footer.html", b"")),
        "prefer_css_size": form.switch("preferCssPageSize"),
        "outline": form.switch("generateDocumentOutline"),
        "tagged": form.switch("generateTaggedPdf"),
        "finish": finish_steps(form),
    }


def picture_options(form: GotenbergForm) -> dict[str, object]:
    """The fields are read in the order in which Gotenberg lists their faults."""
    width, height = form.read("width", integer, 800), form.read("height", integer, 600)
    is_clipped, element = form.switch("clip"), form.text("selector") or None
    kind, quality = form.read("format", _format, "png"), form.read("quality", _quality, None)
    options: dict[str, object] = {
        "format": kind,
        # To Chromium, a side of 0 is one that was not given.
        "viewport": f"{width or 800}x{height or 600}",
        "capture": "viewport" if is_clipped and not element else "page",
        "element": element,
        "quality": quality,
        "quick": form.switch("optimizeForSpeed"),
        "pixel_ratio": form.read("deviceScaleFactor", number, 0.0) or None,
        "waits_on_screen": False,
    }
    if element:
        form.ignore("clip")
    if kind == "png":
        form.ignore("quality")
        options["quality"] = None
    if kind == "jpeg":
        form.ignore("omitBackground")
        options |= {"transparent": False, "quality": 100 if quality is None else quality}
    return options


def _markup(content: bytes) -> str:
    return content[:MAX_MARKUP_BYTES].decode("utf-8-sig", errors="replace")


def _format(text: str) -> str:
    if text not in PICTURE_FORMATS:
        raise ValueError("wrong value, expected either 'png', 'jpeg' or 'webp'")
    return text


def _quality(text: str) -> int | None:
    if not 0 <= (quality := integer(text)) <= 100:
        raise ValueError("value is negative" if quality < 0 else "value is superior to 100")
    return quality
