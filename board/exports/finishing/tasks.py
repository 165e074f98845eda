"""The task of the finishing family: it opens PDFs, runs the steps on them and saves the result."""

import io
import json
import zipfile
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pikepdf
import pydantic

from ....supervisor.browser.messages import MAX_OUTPUT_BYTES
from ....supervisor.tasks.messages import Payload, Refused
from ...basics import MIB
from ...problems import PdfUnsupported, Problem, TooLarge
from ..file_names import names_in_zip
from ..finished import JSON_OUTPUT, OUTPUT, ZIP_OUTPUT
from ..steps import AnyStep, Steps
from ..steps.contents import Describe
from ..steps.pages import Merge, Split
from . import attachments, bookmarks, flattening, marks, metadata, pages, prints, shrinking
from .batch import Batch, NamedPdf
from .description import description_of
from .loading import load_libraries, sample_runs
from .opening import check_page_count, open_upload
from .saving import finished

# What Python raises when a dictionary of a PDF lacks a member, or has one of another type.
_OF_WRONG_STRUCTURE = (LookupError, AttributeError, TypeError, ValueError, RecursionError)
_STEPS: pydantic.TypeAdapter[tuple[AnyStep, ...]] = pydantic.TypeAdapter(Steps)
# These change each PDF on its own. The steps that are not named here take effect in `finished`.
_CHANGES: Mapping[str, Callable[[Any, NamedPdf, Batch], None]] = {
    "select": pages.select,
    "rotate": pages.rotate,
    "stamp": marks.draw,
    "watermark": marks.draw,
    "metadata": metadata.write,
    "bookmarks": bookmarks.write,
    "attach": attachments.attach,
    "flatten": flattening.flatten,
    "shrink": shrinking.shrink,
}


def warm_up(setup: Payload) -> None:
    """A child can open no file, so all that a step would load on first use is loaded here."""
    load_libraries()
    for inputs in sample_runs():
        _finish(inputs)


def finish(inputs: Payload) -> Payload | Refused:
    try:
        return _finish(inputs)
    except Problem as problem:
        return Refused(problem.code, problem.detail, problem.members)
    except (pikepdf.PdfError, pikepdf.DataDecodingError, *_OF_WRONG_STRUCTURE) as error:
        if all(about.get("is_printed") for about in inputs.values["pdfs"]) and not any(
            name.startswith("asset/") for name in inputs.files
        ):
            raise
        cause = f"its structure is not what the format demands ({type(error).__name__})"
        return Refused(PdfUnsupported.code, f"A PDF is damaged: {cause}.")


def _finish(inputs: Payload) -> Payload:
    steps = _STEPS.validate_python(inputs.values["steps"])
    batch = Batch([], _under("asset/", inputs.files), _under("mark/", inputs.files))
    page_count = 0
    for number, about in enumerate(inputs.values["pdfs"]):
        batch.pdfs.append(_opened(number, about, inputs.files, batch))
        check_page_count(page_count := page_count + len(batch.pdfs[-1].pdf.pages))
    for step in steps:
        if isinstance(step, Merge):
            batch.pdfs = [pages.merge(step, batch)]
        elif isinstance(step, Split):
            batch.pdfs = pages.split(step, batch)
        elif change := _CHANGES.get(step.op):
            for named in batch.pdfs:
                change(step, named, batch)
    files = _outputs(batch, steps, inputs.values["as_zip"])
    name = batch.pdfs[0].name if OUTPUT in files else None
    return Payload({"warnings": batch.warnings, "name": name}, files)


def _under(prefix: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {name.removeprefix(prefix): files[name] for name in files if name.startswith(prefix)}


def _opened(
    number: int, about: Mapping[str, Any], files: Mapping[str, bytes], batch: Batch
) -> NamedPdf:
    content = files[f"pdf/{number}"]
    if not about.get("is_printed"):
        return open_upload(about["name"], content, batch)
    pdf = pikepdf.open(io.BytesIO(content))
    if bare_pages := files.get(f"bare_pages/{number}"):
        batch.sources.append(pikepdf.open(io.BytesIO(bare_pages)))
        prints.redraw(pdf, batch.sources[-1])
    if about["has_soft_hyphens"]:
        prints.remove_soft_hyphens(pdf)
    return NamedPdf(about["name"], pdf, True, files.get(f"invoice_xml/{number}"))


def _outputs(batch: Batch, steps: Sequence[AnyStep], as_zip: bool) -> dict[str, bytes]:
    if steps and isinstance(steps[-1], Describe):
        described = {"pdfs": [description_of(named) for named in batch.pdfs]}
        return {JSON_OUTPUT: json.dumps(described, ensure_ascii=False).encode(errors="replace")}
    if len(batch.pdfs) == 1 and not as_zip:
        content = finished(batch.pdfs[0], steps, batch)
        _check_size(len(content))
        return {OUTPUT: content}
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        names = names_in_zip(named.name for named in batch.pdfs)
        for name, named in zip(names, batch.pdfs, strict=True):
            archive.writestr(name, finished(named, steps, batch))
            _check_size(file.tell())
    return {ZIP_OUTPUT: file.getvalue()}


def _check_size(size: int) -> None:
    if size > MAX_OUTPUT_BYTES:
        raise TooLarge(f"The result is larger than {MAX_OUTPUT_BYTES // MIB} MiB.")
