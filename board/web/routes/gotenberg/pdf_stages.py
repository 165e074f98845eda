"""Gotenberg 9's routes for uploaded PDFs: a list of stages, each stage alone, and the readings."""

from collections.abc import Mapping

from quart import Response, request
from quart_trio.wrappers import TrioResponse

from ....exports.gotenberg.descriptions import Reading
from ....exports.gotenberg.form import GotenbergForm
from ....exports.gotenberg.stages import OPERATIONS
from ....exports.gotenberg.stages.forms import pdfs_and_stages
from ....exports.gotenberg.stages.readings import READINGS
from ....exports.gotenberg.stages.stage import NUMBER, TYPE_NAMES, Operation, OptionType
from ....exports.gotenberg.values import shortened
from ....pdfs.kind import PdfOptions, PdfRequest
from ....shapes import Json
from ....validation import validate
from ...routing import FORM, TEXT, FormBody
from .fields import SOURCE_FIELDS, STAGES, SWITCH, files
from .pdf_engines import reading_route, run_steps
from .replying import name_if_merged
from .wire import PLAIN, Client, form_route, trace

FILES = {"files": files("The PDFs, and the files that a stage names") | {"minItems": 1}}
_SCHEMAS: Mapping[OptionType, Json] = {
    str: TEXT,
    str | list: TEXT | {"description": "Repeat it for a PDF/A that is also a PDF/UA"},
    int: {"type": "integer"},
    NUMBER: {"type": "number"},
    bool: SWITCH,
    **{kind: TEXT | {"description": f"As {TYPE_NAMES[kind]}"} for kind in (list, dict)},
}


@form_route(
    "POST /forms/pdf/pipe", body={FORM: FormBody(FILES | {"stages": STAGES}, SOURCE_FIELDS)}
)
async def gotenberg_stages(caller: Client) -> Response:
    """Run Gotenberg 9's `stages` on PDFs, in order."""
    return await run_steps(caller, _request, keeps_name=True)


def _declare_stage(op: str, operation: Operation) -> None:
    async def run(caller: Client) -> Response:
        return await run_steps(caller, _request, keeps_name=True)

    run.__doc__ = f"{operation.summary}."
    fields = {name: _SCHEMAS[kind] for name, kind in operation.options.items()} | SOURCE_FIELDS
    name = f"gotenberg_stage_{op.replace('-', '_')}"
    form_route(f"POST /forms/pdf/{op}", name=name, body={FORM: FormBody(FILES, fields)})(run)


def _declare_reading(what: str, reading: Reading) -> None:
    async def read(caller: Client) -> Response:
        return await run_steps(caller, _request, reading=reading)

    read.__doc__ = f"Read the {what} of PDFs, as Gotenberg 9 gives it."
    reading_route(f"POST /forms/pdf/{what}", name=f"gotenberg_read_{what}")(read)


def _request(form: GotenbergForm, filename: str | None) -> PdfRequest:
    pdfs, steps = pdfs_and_stages(form)
    filename = filename or name_if_merged(steps, pdfs[0].name)
    options = validate(PdfOptions, {"finish": steps, "filename": filename})
    return PdfRequest(pdfs, form.assets, options)


def unknown_route() -> Response:
    """The answer for a path under /forms that no route has."""
    text = f"Tympan does not support the route {shortened(request.path)}"
    headers = {"Tympan-Problem": "not_found", "Gotenberg-Trace": trace()}
    return TrioResponse(text, 404, headers, content_type=PLAIN)


for _op, _operation in OPERATIONS.items():
    _declare_stage(_op, _operation)
for _what, _reading in READINGS.items():
    _declare_reading(_what, _reading)
