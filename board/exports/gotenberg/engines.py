"""The forms of the routes under /forms/pdfengines, as uploaded PDFs and the steps to run on them.

Every route that gives PDFs takes all the finishing fields. The routes differ in what they demand.
"""

from collections import Counter
from dataclasses import dataclass

from ..steps import AnyStep
from ..steps.contents import Describe
from ..steps.pages import Merge, Select
from .files import Upload, in_merge_order
from .finish import finish_steps
from .form import INVALID, GotenbergForm

NO_CHANGE = Select(op="select", pages="1-")


@dataclass(frozen=True)
class Engine:
    required: tuple[str, ...] = ()  # Fields that must not be empty.
    switched_on: str | None = None  # The switch that the route itself stands for.
    merges: bool = False
    reads: bool = False


ENGINES = {
    "merge": Engine(merges=True),
    "split": Engine(required=("splitMode", "splitSpan")),
    "flatten": Engine(switched_on="flatten"),
    "optimize": Engine(switched_on="optimizeImages"),
    "convert": Engine(),
    "metadata/read": Engine(reads=True),
    "metadata/write": Engine(required=("metadata",)),
    "bookmarks/read": Engine(reads=True),
    "bookmarks/write": Engine(required=("bookmarks",)),
    "encrypt": Engine(),
    "embed": Engine(),
    "watermark": Engine(required=("watermarkSource",)),
    "stamp": Engine(required=("stampSource",)),
    "rotate": Engine(required=("rotateAngle",)),
    "factur-x": Engine(),
}


def pdfs_and_steps(route: str, form: GotenbergForm) -> tuple[list[Upload], list[AnyStep]]:
    """`route` is one of ENGINES. The files that the steps name are then in `form.assets`."""
    engine = ENGINES[route]
    form.require(*engine.required)
    if lack := _lack(route, form):
        form.refuse(INVALID + lack)
    if engine.switched_on:
        form.fields[engine.switched_on] = ["true"]
    steps = finish_steps(form, {*filter(is_pdf, dict(form.files))}, merges=engine.merges)
    pdfs = uploaded_pdfs(form, steps, reads=engine.reads)
    if engine.reads and steps:
        changes = ", ".join(dict.fromkeys(step.op for step in steps))
        form.refuse(f"{INVALID}this route only reads, and the form asks for changes: {changes}")
    form.check()
    return pdfs, [Describe(op="describe")] if engine.reads else steps or [NO_CHANGE]


def is_pdf(name: str) -> bool:
    return name.lower().endswith(".pdf")


def uploaded_pdfs(form: GotenbergForm, steps: list[AnyStep], *, reads: bool) -> list[Upload]:
    """In the order of their names. Any other file is refused.

    Only a download is skipped, as in Gotenberg, unless that would leave a gap in a merged PDF.
    """
    pdfs = in_merge_order([file for file in form.files if is_pdf(file.name)])
    names = Counter(pdf.name for pdf in pdfs)
    if not pdfs:
        form.fault("no form file found for extensions: [.pdf]")
    merges = any(isinstance(step, Merge) for step in steps)
    for file in form.files:
        if file.name not in names and file.name in form.downloaded and not merges:
            form.ignore_file(file)
        elif file.name not in names:
            form.refuse(f"{INVALID}the name of the form file '{file.name}' does not end in .pdf")
        elif reads and names[file.name] > 1:  # The reply has one member for each name.
            form.refuse(f"{INVALID}two form files are named '{file.name}'")
    return pdfs


def _lack(route: str, form: GotenbergForm) -> str | None:
    """What the route demands beyond single fields, if the form lacks it."""
    match route:
        case "convert" if not (form.text("pdfa") or form.switch("pdfua")):
            return "either 'pdfa' or 'pdfua' form fields must be provided"
        case "encrypt" if not (form.text("userPassword") or form.text("ownerPassword")):
            return "a 'userPassword' or 'ownerPassword' is required"
        case "factur-x" if not (
            form.text("facturxConformanceLevel") and "facturxXml" in form.uploads
        ):
            return "'facturxConformanceLevel' and 'facturxXml' are both required"
    return None
