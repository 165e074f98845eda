"""Reads the form of a request to one of Gotenberg's routes."""

from quart import request

from ....exports.gotenberg.form import GotenbergForm, unsupported
from ....problems import InvalidRequest
from ...multipart import Form, as_text
from ...requests import body
from .wire import NotAForm, header


async def read_form(most_bytes: int) -> GotenbergForm:
    boundary = request.mimetype_params.get("boundary")
    if request.mimetype != "multipart/form-data" or not boundary:
        raise NotAForm("Content-Type must be multipart/form-data, with a boundary.")
    if header("Gotenberg-Webhook-Url"):
        raise InvalidRequest(unsupported("Gotenberg-Webhook-Url"))
    parts, form = Form(body(most_bytes).hold_some, boundary), GotenbergForm()
    while part := await parts.next_part():
        (field, filename), content = part, await parts.read_all()
        if filename:
            form.add_file(field, filename, content)
        else:
            form.add_field(field, as_text(content))
    for name in ("downloadFrom", "stages"):
        if form.text(name).strip() not in ("", "[]", "null"):
            raise InvalidRequest(unsupported(name))
    return form
