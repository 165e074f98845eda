"""The forms of the HTML and Markdown routes, as the content of an export."""

import re
from dataclasses import replace

import pydantic

from ....supervisor.browser.messages import PrintOptions
from ...problems import InvalidRequest
from ...validation import validate
from ..bundles import ENTRY
from ..content import Content, Conversion, Printable
from ..options import SIDES, Options, omitted_at
from .files import html_document, is_markdown
from .finish import finish_steps
from .form import GotenbergForm, unsupported
from .loading import loading_options
from .values import inches, number, shortened

NO_PAGE_BACKGROUND = "html, body { background: none }"
MAX_MARKUP_BYTES = 4 * 2**20 + 8  # Too much for a header, even at four bytes a character.

THEIR_NAMES = {
    "paper": "paperWidth, paperHeight",
    "margin": "marginTop, marginRight, marginBottom, marginLeft",
    "media_features": "emulatedMediaFeatures",
    "wait_for": "waitForSelector",
    "wait_expression": "waitForExpression",
    "delay": "waitDelay",
    "header_html": "header.html",
    "footer_html": "footer.html",
}
# For an option that the browser refused: the field, and what Gotenberg says of its value.
_REFUSED_BY_BROWSER = {
    "page_ranges": ("nativePageRanges", "The page ranges {} exceeds the page count"),
    "wait_expression": (
        "waitForExpression",
        "The expression {} returned an exception or undefined",
    ),
    "wait_for": ("waitForSelector", "The selector {} returned an exception or undefined"),
}


class GotenbergOptions(Options):
    """With the print options that only Gotenberg's routes can ask for."""

    verbatim: bool = True
    needs_code: bool = True
    needs_boolean: bool = True
    prefer_css_size: bool
    page_background: bool
    media_features: dict[str, str] = pydantic.Field(max_length=50)
    needs_files: bool
    one_page: bool = omitted_at(False)
    needs_scripts: bool = omitted_at(False)

    def for_printing(self) -> PrintOptions:
        style = None if self.page_background else NO_PAGE_BACKGROUND
        return replace(super().for_printing(), style=style)


def content_of(form: GotenbergForm, filename: str | None, *, has_markdown: bool) -> Content:
    """Of files with the same name, the last counts."""
    files = dict(form.files)
    members = loading_options(form) | _page_options(form) | {"finish": finish_steps(form)}
    if ENTRY not in files:
        form.fault(f"form file '{ENTRY}' is required")
    if has_markdown and not any(map(is_markdown, files)):
        form.fault("no form file found for extensions: [.md]")
    form.check()
    for part in ("header", "footer"):
        markup = files.get(f"{part}.html", b"")[:MAX_MARKUP_BYTES]
        members[f"{part}_html"] = markup.decode("utf-8-sig", errors="replace")
    options = _validated(form, members | {"filename": filename})
    document = html_document(files | form.assets)
    if has_markdown:
        return Conversion({"form": "wrapper"}, document.files, options)
    return Printable(document, options)


def in_their_words(form: GotenbergForm, complaint: str) -> str | None:
    """What Gotenberg says in place of the browser's complaint, which opens with an option."""
    if known := _REFUSED_BY_BROWSER.get(complaint.partition(" ")[0]):
        return known[1].format(_quoted(form, known[0]))
    return None


def _quoted(form: GotenbergForm, name: str) -> str:
    return f"'{shortened(form.text(name))}' ({name})"


def _page_options(form: GotenbergForm) -> dict[str, object]:
    """The fields are read in the order in which Gotenberg lists their faults."""
    is_transparent, is_landscape = form.switch("omitBackground"), form.switch("landscape")
    has_background, scale = form.switch("printBackground"), form.read("scale", number, 1.0)
    is_one_page = form.switch("singlePage")
    paper = [form.read("paperWidth", inches, 8.5), form.read("paperHeight", inches, 11.0)]
    margins = {
        side: form.read(f"margin{side.title()}", inches, 0.39)
        for side in ("top", "bottom", "left", "right")
    }
    if is_transparent:
        needs = "omitBackground requires printBackground set to true"
        form.refuse(unsupported("omitBackground") if has_background else needs)
    return {
        "paper": "{:f}x{:f}in".format(*(reversed(paper) if is_landscape else paper)),
        "margin": " ".join(f"{margins[side]:f}in" for side in SIDES),
        "scale": scale,
        "page_background": has_background,
        "page_ranges": None if is_one_page else form.text("nativePageRanges") or None,
        "one_page": is_one_page,
        "prefer_css_size": form.switch("preferCssPageSize"),
        "outline": form.switch("generateDocumentOutline"),
        "tagged": form.switch("generateTaggedPdf"),
    }


def _validated(form: GotenbergForm, members: dict[str, object]) -> Options:
    def explained(field: str, message: str) -> str:
        if field == "page_ranges":
            ranges = _quoted(form, "nativePageRanges")
            return f"Chromium does not handle the page ranges {ranges} syntax"
        theirs = re.sub(r"^\w+", lambda name: THEIR_NAMES.get(name[0], name[0]), field)
        return f"{theirs}: {message}"

    try:
        return validate(GotenbergOptions, members)
    except InvalidRequest as problem:
        faults = problem.members["errors"]
        raise InvalidRequest("; ".join(explained(**fault) for fault in faults)) from None
