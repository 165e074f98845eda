"""The route that converts office files."""

from functools import partial

import trio
from quart import Response

from ....exports.gotenberg.files import in_merge_order
from ....exports.gotenberg.form import GotenbergForm
from ....exports.gotenberg.values import BOOLEANS
from ....jobs.run import Submission
from ....office import gotenberg
from ....office.kind import Office
from ....office.requests import OfficeRequest
from ....shapes import Json
from ...requests import services
from ...routing import FORM, TEXT, FormBody
from ..exports import PACKED_BYTES
from .fields import FINISHING_FIELDS, MERGING_FIELDS, RENAMED_OFFICE_FIELDS, SWITCH, files
from .reading import read_form
from .replying import name_if_merged, submit_and_answer, wanted_filename
from .wire import Client, form_route


def _number(description: str) -> Json:
    return {"type": "integer", "description": description}


DOCUMENTS = {"files": files("The office files. An extension says what each is") | {"minItems": 1}}
OFFICE_FIELDS = {
    "password": TEXT | {"format": "password"},
    "nativePageRanges": TEXT | {"description": "Such as 1-3,7"},
    **dict.fromkeys((*gotenberg.CONTENT_SWITCHES, *gotenberg.WINDOW_SWITCHES), SWITCH),
    "initialView": _number("0 for the pages alone, 1 with the outline, 2 with thumbnails"),
    "initialPage": _number("From 1"),
    "magnification": _number("1 fits the page, 2 its width, 3 its content, and 4 uses zoom"),
    "zoom": _number("In percent"),
    "pageLayout": _number("1 for single pages, 2 for continuous ones, 3 for facing ones"),
    "openBookmarkLevels": _number("From 1 to 10, or -1 for all"),
    "quality": _number("From 1 to 100"),
    "maxImageResolution": _number("With reduceImageResolution")
    | {"enum": [*gotenberg.RESOLUTIONS]},
    **dict.fromkeys(("losslessImageCompression", "reduceImageResolution"), SWITCH),
    **dict.fromkeys(("nativeWatermarkText", "nativeWatermarkFontName"), TEXT),
    "nativeWatermarkColor": _number("RGB as one decimal number, such as 16711680 for red"),
    "nativeWatermarkFontHeight": _number("In points"),
    "nativeWatermarkRotateAngle": _number("In tenths of a degree"),
    "nativeTiledWatermarkText": TEXT,
    **dict.fromkeys(("nativePdfFormats", "merge"), SWITCH),
    **RENAMED_OFFICE_FIELDS,
}


@form_route(
    "POST /forms/libreoffice/convert",
    body={FORM: FormBody(DOCUMENTS, OFFICE_FIELDS | FINISHING_FIELDS | MERGING_FIELDS)},
)
async def gotenberg_libreoffice(caller: Client) -> Response:
    """Convert office files for a Gotenberg client.

    Several files give a ZIP. With `merge` they give one PDF, in the order of their names.
    """
    form = await read_form(PACKED_BYTES)

    async def translate() -> Submission:
        wanted = await trio.to_thread.run_sync(_request, form, wanted_filename())
        return services().kind(Office).of_request(caller.user, wanted)

    reword, merges = partial(gotenberg.in_their_words, form), BOOLEANS.get(form.text("merge"))
    return await submit_and_answer(caller, translate, reword=reword, keeps_name=not merges)


def _request(form: GotenbergForm, filename: str | None) -> OfficeRequest:
    if form.files and not filename:
        filename = name_if_merged(form.stages, f"{in_merge_order(form.files)[0].name}.pdf")
    return gotenberg.request_of(form, filename)
