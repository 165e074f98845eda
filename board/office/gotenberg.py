"""The form of Gotenberg's LibreOffice route, as a request to convert office files."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..exports.gotenberg.files import in_merge_order
from ..exports.gotenberg.finish import FORMATS, finish_steps
from ..exports.gotenberg.form import INVALID, GotenbergForm
from ..exports.gotenberg.values import BOOLEANS, bounded, inches, integer, shortened
from ..office_formats import OFFICE_SUFFIXES, OTHER_SUFFIXES, suffix_of
from ..problems import InvalidRequest, Problem, RenderFailed
from .filter_data import BY_ZOOM, FITS, LAYOUTS, VIEWS
from .options import OfficeOptions, plain_ranges
from .requests import OfficeFile, OfficeRequest

_SUFFIXES = OFFICE_SUFFIXES | OTHER_SUFFIXES
# A refusal lists the suffixes, and clients compare its text. Gotenberg lacks these two.
_LISTED = " ".join(sorted(_SUFFIXES - {".odf", ".tsv"}))

# Each switch has our option's default. They are in the order in which Gotenberg lists their faults.
CONTENT_SWITCHES = {
    "landscape": "landscape",
    "updateIndexes": "update_indexes",
    "exportFormFields": "form_fields",
    "allowDuplicateFieldNames": "duplicate_field_names",
    "exportBookmarks": "outline",
    "exportBookmarksToPdfDestination": "named_destinations",
    "exportPlaceholders": "placeholders",
    "exportNotes": "comments",
    "exportNotesPages": "notes_pages",
    "exportOnlyNotesPages": "only_notes_pages",
    "exportNotesInMargin": "comments_in_margin",
    "convertOooTargetToPdfTarget": "links_to_pdfs",
    "exportLinksRelativeFsys": "relative_links",
    "exportHiddenSlides": "hidden_slides",
    "skipEmptyPages": "skip_empty_pages",
    "addOriginalDocumentAsStream": "embed_source",
    "singlePageSheets": "single_page_sheets",
    "generateTaggedPdf": "tagged",
}
WINDOW_SWITCHES = {
    "firstPageOnLeft": "first_page_left",
    "resizeWindowToInitialPage": "resize_window",
    "centerWindow": "center_window",
    "openInFullScreenMode": "full_screen",
    "displayPDFDocumentTitle": "display_title",
    "hideViewerMenubar": "hide_menubar",
    "hideViewerToolbar": "hide_toolbar",
    "hideViewerWindowControls": "hide_window_controls",
    "useTransitionEffects": "transitions",
}
RESOLUTIONS = (75, 150, 300, 600, 1200)

_FAILURES = {
    "password_needed": (
        "The document '{file}' is password-protected. "
        "Provide its password in the 'password' form field."
    ),
    "password_wrong": (
        "The password for the document '{file}' is incorrect. Check the 'password' form field."
    ),
    "password_not_needed": (
        "The document '{file}' is not password-protected. Remove the 'password' form field."
    ),
    "encryption_unknown": (
        "The document '{file}' is encrypted in a way that LibreOffice cannot open. "
        "Save it without a password."
    ),
    "unreadable": (
        "LibreOffice could not read the document '{file}'. "
        "Ensure the file is not corrupted and that its extension matches its actual format."
    ),
    "not_exported": (
        "LibreOffice read the document '{file}' but could not convert it to PDF. "
        "The document may be corrupted or rely on an unsupported feature."
    ),
    "page_range": (
        "LibreOffice could not apply the {pages} '{ranges}' to the document '{file}'. "
        "Check the '{field}' form field; valid values look like '1-4', '2' or '1,3,5-7'."
    ),
}


def request_of(form: GotenbergForm, filename: str | None) -> OfficeRequest:
    if (level := form.text("pdfa")) and level not in FORMATS:
        valid = "Valid formats include PDF/A-1b, PDF/A-2b, PDF/A-3b, and PDF/UA."
        form.refuse(f"The PDF format '{shortened(level)}' is not supported. {valid}")
    names = [f"{file.name}.pdf" for file in form.files]
    steps = finish_steps(form, names, merges=BOOLEANS.get(form.text("merge"), False))
    uploads = in_merge_order([file for file in form.files if suffix_of(file.name) in _SUFFIXES])
    if not uploads:
        form.fault(f"no form file found for extensions: [{_LISTED}]")
    for name in (file.name for file in form.files if suffix_of(file.name) not in _SUFFIXES):
        form.refuse(
            f"{INVALID}the form file '{shortened(name)}' has no extension that is converted"
        )
    members = _content(form) | _viewer(form) | _images(form) | _watermarks(form) | _paper(form)
    form.switch("nativePdfFormats", True)  # Either way, the result meets the standard.
    form.switch("merge")
    try:
        ranges = form.text("nativePageRanges")
        members["page_ranges"] = plain_ranges(shortened(ranges)) if ranges.strip() else None
    except ValueError:
        form.refuse(_failure(form, "page_range", uploads[0].name if uploads else ""))
    members |= {"password": form.text("password") or None, "finish": steps, "filename": filename}
    options = form.step("LibreOffice's options", OfficeOptions, **members)
    form.check()
    files = [OfficeFile(*upload) for upload in uploads]
    return OfficeRequest(files, form.assets, options[0], keeps_suffixes=True)


def in_their_words(form: GotenbergForm, problem: Problem) -> Problem | None:
    if isinstance(problem, RenderFailed) and (why := problem.members.get("reason")) in _FAILURES:
        return InvalidRequest(_failure(form, why, problem.members["file"]), **problem.members)
    return None


def _failure(form: GotenbergForm, reason: str, file: str) -> str:
    field, ranges = form.sent_as("nativePageRanges"), shortened(form.text("nativePageRanges"))
    pages = "pages" if field == "nativePages" else "page ranges"
    return _FAILURES[reason].format(file=file, field=field, pages=pages, ranges=ranges)


def _switches(form: GotenbergForm, names: dict[str, str]) -> dict[str, Any]:
    defaults = OfficeOptions.model_fields
    return {ours: form.switch(theirs, defaults[ours].default) for theirs, ours in names.items()}


def _one_of(*numbers: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if (number := integer(text)) not in numbers:
            raise ValueError(f"value is not {', '.join(map(str, numbers[:-1]))} or {numbers[-1]}")
        return number

    return parse


def _levels(text: str) -> int | None:
    if (levels := integer(text)) != -1 and not 1 <= levels <= 10:
        raise ValueError("value is not -1 or between 1 and 10")
    return None if levels == -1 else levels


def _content(form: GotenbergForm) -> dict[str, Any]:
    """Here and below, a field that qualifies another means nothing without it, as in Gotenberg."""
    members = _switches(form, CONTENT_SWITCHES)
    members["only_notes_pages"] &= members["notes_pages"]
    return members


def _viewer(form: GotenbergForm) -> dict[str, Any]:
    view = form.read("initialView", _one_of(*range(len(VIEWS))), 0)
    page = form.read("initialPage", partial(bounded, least=1, most=999_999), 1)
    fit = form.read("magnification", _one_of(*range(BY_ZOOM + 1)), 0)
    zoom = form.read("zoom", partial(bounded, least=1, most=6400), 100)
    layout = LAYOUTS[form.read("pageLayout", _one_of(*range(len(LAYOUTS))), 0)]
    members = _switches(form, WINDOW_SWITCHES)
    members["first_page_left"] &= layout == "facing"
    members |= {"initial_zoom": zoom} if fit == BY_ZOOM else {"initial_fit": FITS[fit]}
    members |= {"initial_view": VIEWS[view], "initial_page": page, "page_layout": layout}
    return members | {"outline_levels": form.read("openBookmarkLevels", _levels, None)}


def _images(form: GotenbergForm) -> dict[str, Any]:
    lossless = form.switch("losslessImageCompression")
    quality = form.read("quality", partial(bounded, least=1, most=100), 90)
    reduces = form.switch("reduceImageResolution")
    dpi = form.read("maxImageResolution", _one_of(*RESOLUTIONS), 300)
    return {"lossless_images": lossless, "quality": quality, "max_dpi": dpi if reduces else None}


def _watermarks(form: GotenbergForm) -> dict[str, Any]:
    text, tiled = form.text("nativeWatermarkText"), form.text("nativeTiledWatermarkText")
    color = form.read("nativeWatermarkColor", partial(bounded, least=0, most=0xFFFFFF), None)
    size = form.read("nativeWatermarkFontHeight", partial(bounded, least=0, most=1000), 0)
    tenths = form.read("nativeWatermarkRotateAngle", integer, 0)
    middle = {
        "watermark": text,
        "watermark_color": None if color is None else f"#{color:06x}",
        "watermark_size": size or None,
        "watermark_rotation": tenths % 3600 / 10 if tenths else None,
        "watermark_font": form.text("nativeWatermarkFontName") or None,
    }
    return (middle if text else {}) | {"tiled_watermark": tiled or None}


def _paper(form: GotenbergForm) -> dict[str, Any]:
    width, height = (form.read(name, inches, None) for name in ("paperWidth", "paperHeight"))
    if (width is None) != (height is None):
        form.refuse(f"{INVALID}set 'paperSize', or both 'paperWidth' and 'paperHeight'")
    return {} if width is None or height is None else {"paper": f"{width:.4f}x{height:.4f}in"}
