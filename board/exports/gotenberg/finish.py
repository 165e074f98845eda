"""All of Gotenberg's fields that change a finished PDF, as steps in Gotenberg's order."""

from collections.abc import Collection, Sequence
from functools import partial

from ..steps import MAX_STEPS, AnyStep, check_order
from ..steps.contents import PERMISSIONS, Bookmarks, Encrypt, Flatten, Shrink
from ..steps.pages import Merge
from ..steps.standards import PdfA, PdfUA
from .attachments import attach_steps, invoice_steps
from .bookmarks import wanted_bookmarks
from .form import INVALID, GotenbergForm
from .marks import mark_steps
from .metadata import metadata_steps
from .pages import rotate_steps, split_steps
from .values import bounded, shortened

FORMATS = ("PDF/A-1b", "PDF/A-2b", "PDF/A-3b")
CANNOT_CONVERT = (
    "The requested PDF format is not supported, or no PDF engine could apply it. "
    "Valid formats include PDF/A-1b, PDF/A-2b, PDF/A-3b, and PDF/UA."
)
PERMISSION_FIELDS = {
    f"allow{name.title().replace('_', '')}": f"allow_{name}" for name in PERMISSIONS
}


def finish_steps(
    form: GotenbergForm, names: Collection[str] = (), *, merges: bool = False
) -> list[AnyStep]:
    """`names` are those of the uploaded PDFs. The steps are complete only if `form.check` passes.

    The fields are read in the order in which Gotenberg lists their faults.
    """
    split = split_steps(form)
    accessible = [PdfUA(op="pdfua")] if form.switch("pdfua") else []
    metadata = metadata_steps(form)
    by_file, bookmarks = wanted_bookmarks(form, names)
    encrypt = _encrypt_steps(form)
    marks = [*mark_steps(form, "watermark"), *mark_steps(form, "stamp")]
    rotate, attach, invoice = rotate_steps(form), attach_steps(form), invoice_steps(form)
    shrink = _shrink_steps(form)
    flatten = [Flatten(op="flatten")] if form.switch("flatten") else []
    first: list[AnyStep] = _merge_steps(form, by_file) if merges else [*by_file]
    archive = _archive_steps(form, is_invoice=bool(invoice), is_encrypted=bool(encrypt))
    rest: list[AnyStep] = [*split, *marks, *rotate, *flatten, *shrink, *bookmarks]
    rest += [*metadata, *attach, *accessible, *invoice, *archive, *encrypt]
    steps = _with_stages(form, first, rest)
    if len(steps) > MAX_STEPS:
        counted = "each of embeds, each stamp, each watermark and each file's bookmarks is one"
        form.refuse(f"{INVALID}a request may ask for {MAX_STEPS} changes at most, and {counted}")
    return steps


def _with_stages(form: GotenbergForm, early: list[AnyStep], late: list[AnyStep]) -> list[AnyStep]:
    """Gotenberg 9's stages run after 8's merge, and before its other changes."""
    if not (form.text("stages") and form.stages):
        return [*early, *late]
    staged = {step.op: step for step in form.stages}
    for step in (*early, *late):
        is_the_same = isinstance(step, PdfA | PdfUA) and step == staged.get(step.op)
        if step.op in staged and not (is_the_same or isinstance(step, Merge)):
            form.refuse(
                f"{INVALID}both 'stages' and a field of Gotenberg 8 ask for the step {step.op}; "
                "send one of the two"
            )
    steps = sorted([*early, *form.stages, *late], key=lambda step: isinstance(step, Encrypt))
    try:
        check_order(tuple(steps))
    except ValueError as error:
        form.refuse(f"{INVALID}form field 'stages' is invalid: {error}")
    return steps


def _merge_steps(form: GotenbergForm, by_file: Sequence[Bookmarks]) -> list[AnyStep]:
    """Bookmarks for single files replace those of all files, unless a switch asks for these."""
    indexes, titles = form.switch("autoIndexBookmarks"), form.switch("titleBookmarks")
    clear = [Bookmarks(op="bookmarks", items=())] if by_file and not (indexes or titles) else []
    return [*clear, *by_file, Merge(op="merge", bookmarks="by_title" if titles else "keep")]


def _shrink_steps(form: GotenbergForm) -> list[Shrink]:
    """Gotenberg compresses pictures anew, and keeps their pixels."""
    shrinks = form.switch("optimizeImages")
    quality = form.read("imageQuality", partial(bounded, least=1, most=100), 80)
    return [Shrink(op="shrink", quality=quality, dpi=None)] if shrinks else []


def _encrypt_steps(form: GotenbergForm) -> list[Encrypt]:
    user, owner = form.text("userPassword"), form.text("ownerPassword")
    allowed = {member: form.switch(name, True) for name, member in PERMISSION_FIELDS.items()}
    if user or owner:
        members = {"user_password": user, "owner_password": owner, **allowed}
        return form.step("userPassword, ownerPassword", Encrypt, op="encrypt", **members)
    if not all(allowed.values()):
        form.refuse(f"{INVALID}permission restrictions require a 'userPassword' or 'ownerPassword'")
    return []


def _archive_steps(form: GotenbergForm, *, is_invoice: bool, is_encrypted: bool) -> list[PdfA]:
    wanted = shortened(form.text("pdfa"))
    if (wanted or is_invoice) and is_encrypted:
        form.refuse(f"{INVALID}PDF/A format is incompatible with encryption")
    if wanted and not wanted.startswith("PDF/A-3"):
        if "embeds" in form.uploads:
            form.refuse(
                f"{INVALID}PDF format '{wanted}' does not support embedded files; "
                "only PDF/A-3 variants allow attachments"
            )
        if is_invoice:
            variants = "a PDF/A-3 variant (PDF/A-3a, PDF/A-3b, or PDF/A-3u)"
            form.refuse(f"{INVALID}Factur-X requires {variants}, got '{wanted}'")
    if wanted and wanted not in FORMATS:
        form.refuse(CANNOT_CONVERT)
    return form.step("pdfa", PdfA, op="pdfa", level=wanted) if wanted else []
