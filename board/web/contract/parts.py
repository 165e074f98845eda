"""What the description of a route is made of: bodies, replies, headers and parameters."""

import re
from typing import Any

from pydantic import Field
from quart import Response

from ...exports.document_changes import Change
from ...exports.options import SIDES
from ...exports.sources import Source
from ...exports.tailoring import Tailoring
from ...jobs.idempotency import MAX_KEY
from ...shapes import Json
from ...validation import Line
from ..routing import ROUTES, TEXT, Access, InPath, Reply, Route

INTEGER: Json = {"type": "integer"}
SWITCH: Json = {"type": "boolean"}


def Operation(
    name: str, address: str, summary: str, replies: Any, problems: Any = (), **more: Any
) -> Route:
    """Describes a route whose handler is not declared by `Route`."""

    async def handler() -> Response:
        raise NotImplementedError

    handler.__doc__ = f"{summary}\n\n{more.pop('note', '')}"
    who = more.pop("access", "user")
    route = Route("", address, name=name, replies=replies, problems=problems, **more)
    route(handler)
    ROUTES.remove(route)
    route.access = {"": Access(who, handler)}
    route.in_path = {
        part: InPath(part, IN_PATH[part]["description"], IN_PATH[part]["schema"])
        for part in re.findall(r"{(\w+)}", address)
    }
    return route


DONE = {204: Reply("Done")}


# A stored document's body is validated in steps, by the models that these two join.
class DocumentChange(Change, Source):
    """A source, or `from` for a copy. Either replaces the whole source; `name` alone renames."""

    original: Line | None = Field(None, alias="from", description="The id of a document to copy")
    tailor: Json | None = Field(None, description=Tailoring.model_fields["tailor"].description)


class DocumentToStore(DocumentChange):
    """A name, with exactly one of `html`, `markdown`, `template` (with `data`) and `from`."""

    name: Line


def _says(schema: Json, meaning: str) -> Json:
    return {"description": meaning, "schema": schema}


IN_PATH = {
    "job_id": _says(TEXT, "The job's id"),
    "document_id": _says(TEXT, "The document's id"),
    "pair_id": _says(TEXT, "The pair's id"),
    "goal_id": _says(TEXT, "The goal's id, or `default`"),
    "token_id": _says(TEXT, "The token's id, or the token itself"),
    "user": _says(TEXT, "The user's name"),
    "gate": _says(TEXT | {"enum": ["export", "compare"]}, "The gate's name"),
    "node": _says(TEXT, "The node's name"),
    "output": _says(TEXT | {"examples": ["document.pdf"]}, "One of the job's `outputs`"),
    "slug": _says(TEXT, "That of the document's publication"),
    "file": _says(TEXT | {"examples": ["samples/order.csv"]}, "The file's path"),
}
IN_REQUEST = {
    "Prefer": _says(
        TEXT, "With `respond-async` the answer is 202 with the job, which outlives the connection"
    ),
    "Idempotency-Key": _says(
        TEXT | {"minLength": 1, "maxLength": MAX_KEY},
        "A repeat gets the first job and its outcome. The job outlives the connection",
    ),
    "Gotenberg-Output-Filename": _says(TEXT, "The PDF's name, without its extension"),
    "Gotenberg-Trace": _says(TEXT, "Repeated in the reply"),
}
IN_REPLY = {
    "Tympan-Job": _says(TEXT, "The job's id"),
    "Tympan-Warnings": _says(INTEGER, "How many warnings the job's `details` hold"),
    "Content-Disposition": _says(TEXT, "The name that the file is offered under"),
    "Location": _says(TEXT, "Where to get what was made"),
    "Preference-Applied": _says(TEXT, "`respond-async`"),
    "Set-Cookie": _says(TEXT, "The session's cookie"),
    "Gotenberg-Trace": _says(TEXT, "That of the request, or a new one"),
    "Retry-After": _says(INTEGER, "Seconds to wait before trying again"),
    "WWW-Authenticate": _says(TEXT, "How to sign in"),
}

GOTENBERG_FIELDS = {
    **dict.fromkeys(
        ("paperWidth", "paperHeight", *(f"margin{side.title()}" for side in SIDES)),
        TEXT | {"description": "In inches, or with a unit"},
    ),
    **dict.fromkeys(
        (
            *("preferCssPageSize", "landscape", "printBackground", "generateTaggedPdf"),
            *("generateDocumentOutline", "skipNetworkIdleEvent", "skipNetworkAlmostIdleEvent"),
            "failOnResourceLoadingFailed",
        ),
        SWITCH,
    ),
    **dict.fromkeys(("nativePageRanges", "waitForExpression", "waitForSelector"), TEXT),
    "scale": {"type": "number"},
    "emulatedMediaType": TEXT | {"enum": ["print", "screen"]},
    "emulatedMediaFeatures": TEXT | {"description": "A JSON object, or a list of {name, value}"},
    "failOnHttpStatusCodes": TEXT | {"description": "A JSON list that does not cover 200"},
    "waitDelay": TEXT | {"description": "Such as 500ms or 1.5s"},
}
