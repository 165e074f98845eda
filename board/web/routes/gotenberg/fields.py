"""The fields of Gotenberg's forms, as OpenAPI describes them."""

from ....exports.gotenberg.attachments import DOCUMENT_TYPES, PROFILES
from ....exports.gotenberg.finish import FORMATS, PERMISSION_FIELDS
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
PRINTING_FIELDS = {
    **dict.fromkeys(
        ("paperWidth", "paperHeight", *(f"margin{side.title()}" for side in SIDES)),
        _text("In inches, or with a unit"),
    ),
    **dict.fromkeys(
        (
            *("preferCssPageSize", "landscape", "printBackground", "generateTaggedPdf"),
            *("generateDocumentOutline", "skipNetworkIdleEvent", "skipNetworkAlmostIdleEvent"),
            *("failOnResourceLoadingFailed", "failOnConsoleExceptions", "singlePage"),
        ),
        SWITCH,
    ),
    **dict.fromkeys(("nativePageRanges", "waitForExpression", "waitForSelector"), TEXT),
    "scale": {"type": "number"},
    "emulatedMediaType": _one_of("print", "screen"),
    "emulatedMediaFeatures": _text("A JSON object, or a list of {name, value}"),
    "failOnHttpStatusCodes": _text("A JSON list that does not cover 200"),
    "waitDelay": _text("Such as 500ms or 1.5s"),
}
FINISHING_FIELDS = {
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
