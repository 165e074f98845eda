"""The fields of Gotenberg's forms, as OpenAPI describes them."""

from ....exports.gotenberg.attachments import DOCUMENT_TYPES, PROFILES
from ....exports.gotenberg.finish import FORMATS, PERMISSION_FIELDS
from ....exports.gotenberg.page_options import PICTURE_FORMATS
from ....exports.gotenberg.renamed_fields import OF_LIBREOFFICE, PAPER_SIZES
from ....exports.options import SIDES
from ....shapes import Json
from ...routing import BYTES, TEXT

SWITCH: Json = {"type": "boolean"}


def _text(description: str) -> Json:
    return TEXT | {"description": description}


def _one_of(*choices: str) -> Json:
    return TEXT | {"enum": [*choices]}


def files(description: str) -> Json:
    return {"type": "array", "items": BYTES, "description": description}


def _of_marks(kind: str) -> dict[str, Json]:
    return {
        f"{kind}Source": _one_of("text", "image", "pdf")
        | {"description": f"Repeat the {kind} fields for more than one {kind}"},
        f"{kind}Expression": _text("The text. %p is the page's number, and %P the number of pages"),
        f"{kind}Pages": PAGES,
        f"{kind}Options": _text('A JSON object of pdfcpu\'s options, such as {"rotation": "45"}'),
        kind: files("One file for each source that is image or pdf"),
    }


PAGES = _text("Such as 1-3,7 or 2-l or odd or 1-,!4")
_STATUSES = _text("A JSON list of status codes. 499 stands for all from 400 to 499, and so on")
SOURCE_FIELDS = {
    "downloadFrom": _text(
        "A JSON list of {url, extraHttpHeaders, field}: files to fetch from export_allow_hosts"
    ),
    "archives": files("ZIP files. Each entry counts as an uploaded file"),
}
STAGES = _text('A JSON list of Gotenberg 9\'s stages, such as [{"op": "rotate", "angle": 90}]')
PAPER_SIZE = _one_of(*PAPER_SIZES)
LOADING_FIELDS = {
    **SOURCE_FIELDS,
    "waitForWindowStatus": _text("Wait until `window.status` is this text"),
    "waitWindowStatus": _text("Has no effect, as in Gotenberg 8"),
    **dict.fromkeys(
        (
            *("skipNetworkIdleEvent", "skipNetworkAlmostIdleEvent", "omitBackground"),
            *("failOnResourceLoadingFailed", "failOnConsoleExceptions"),
        ),
        SWITCH,
    ),
    **dict.fromkeys(("waitForExpression", "waitForSelector", "userAgent"), TEXT),
    "waitDelay": _text("Such as 500ms or 1.5s"),
    "emulatedMediaType": _one_of("print", "screen"),
    "emulatedMediaFeatures": _text("A JSON object, or a list of {name, value}"),
    "failOnHttpStatusCodes": _STATUSES,
    "failOnResourceHttpStatusCodes": _STATUSES,
    "ignoreResourceHttpStatusDomains": _text("A JSON list of domains"),
    "cookies": _text("A JSON list of {name, value, domain, path, secure, httpOnly, sameSite}"),
    "extraHttpHeaders": _text("A JSON object. `;scope=REGEX` after a value says which URLs get it"),
}
PRINTING_FIELDS = {
    **dict.fromkeys(
        ("paperWidth", "paperHeight", *(f"margin{side.title()}" for side in SIDES)),
        _text("In inches, or with a unit"),
    ),
    **dict.fromkeys(("preferCssPageSize", "landscape", "printBackground", "singlePage"), SWITCH),
    **dict.fromkeys(("generateTaggedPdf", "generateDocumentOutline"), SWITCH),
    **dict.fromkeys(("nativeTaggedPdf", "nativeBookmarks"), SWITCH),
    **dict.fromkeys(("nativePageRanges", "nativePages"), TEXT),
    "paperSize": PAPER_SIZE,
    "scale": {"type": "number"},
}
PICTURE_FIELDS = {
    "format": _one_of(*PICTURE_FORMATS),
    "width": {"type": "integer", "default": 800},
    "height": {"type": "integer", "default": 600},
    "clip": SWITCH | {"description": "Show only the width and the height, and not the whole page"},
    "selector": _text("Show only this element"),
    "quality": {"type": "integer", "minimum": 0, "maximum": 100},
    "deviceScaleFactor": {"type": "number"},
    "optimizeForSpeed": SWITCH,
}
FINISHING_FIELDS = {
    **SOURCE_FIELDS,
    "stages": STAGES,
    "splitMode": _one_of("intervals", "pages"),
    "splitSpan": _text("With intervals, how many pages go in a file. With pages, which to take"),
    "splitUnify": SWITCH | {"description": "With pages: one file, and not one for each page"},
    **_of_marks("watermark"),
    **_of_marks("stamp"),
    "rotateAngle": _one_of("90", "180", "270"),
    "rotatePages": PAGES,
    **dict.fromkeys(("flatten", "optimizeImages", "pdfua", *PERMISSION_FIELDS), SWITCH),
    "imageQuality": {"type": "integer", "minimum": 1, "maximum": 100},
    "bookmarks": _text("A JSON list of {title, page, children}, or such lists by file name"),
    "metadata": _text("A JSON object with ExifTool's tag names, such as Title and Author"),
    "embeds": files("Files to attach"),
    "embedsMetadata": _text("A JSON object of {mimeType, relationship}, by file name"),
    "facturxXml": BYTES,
    "facturxConformanceLevel": _one_of(*PROFILES),
    "facturxDocumentType": _one_of(*DOCUMENT_TYPES),
    "facturxVersion": TEXT,
    "pdfa": _one_of(*FORMATS),
    **dict.fromkeys(("userPassword", "ownerPassword"), TEXT | {"format": "password"}),
}
MERGING_FIELDS = dict.fromkeys(("autoIndexBookmarks", "titleBookmarks"), SWITCH)
RENAMED_OFFICE_FIELDS = {
    name: _text(f"Gotenberg 9's name for {twin.old}") for name, twin in OF_LIBREOFFICE.items()
} | {"paperSize": PAPER_SIZE}
