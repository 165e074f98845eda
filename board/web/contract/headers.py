"""The headers that routes name in their declarations, as OpenAPI describes them."""

from ...jobs.idempotency import MAX_KEY
from ...shapes import Json
from ..routing import TEXT

INTEGER: Json = {"type": "integer"}


def _says(schema: Json, meaning: str) -> Json:
    return {"description": meaning, "schema": schema}


IN_REQUEST = {
    "Prefer": _says(
        TEXT, "With `respond-async` the answer is 202 with the job, which outlives the connection"
    ),
    "Idempotency-Key": _says(
        TEXT | {"minLength": 1, "maxLength": MAX_KEY},
        "A repeat gets the first job and its outcome. The job outlives the connection",
    ),
    "If-Match": _says(
        TEXT, "The `etag` of the document as you read it. If it has changed since, nothing is done"
    ),
    "Gotenberg-Output-Filename": _says(TEXT, "The PDF's name, without its extension"),
    "Gotenberg-Trace": _says(TEXT, "Repeated in the reply"),
}
IN_REPLY = {
    "Tympan-Job": _says(TEXT, "The job's id"),
    "Tympan-Warnings": _says(INTEGER, "How many warnings the job's `details` hold"),
    "Content-Disposition": _says(TEXT, "The name that the file is offered under"),
    "Location": _says(TEXT, "Where to get what was made"),
    "ETag": _says(TEXT, "Names this version, quotes included"),
    "Preference-Applied": _says(TEXT, "`respond-async`"),
    "Set-Cookie": _says(TEXT, "The session's cookie"),
    "Gotenberg-Trace": _says(TEXT, "That of the request, or a new one"),
    "Retry-After": _says(INTEGER, "Seconds to wait before trying again"),
    "WWW-Authenticate": _says(TEXT, "How to sign in"),
}
