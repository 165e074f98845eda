"""Problems, jobs and files as HTTP responses."""

import json
import mimetypes
import re
from collections.abc import AsyncIterator
from urllib.parse import quote

from quart import Response
from quart_trio.wrappers import TrioResponse

from ..exports.file_names import with_suffix
from ..exports.finished import PICTURE_OUTPUTS
from ..problems import Problem, Unauthenticated
from ..store.ledger.jobs import Job
from ..store.vault import Reader

TYPES = {
    "md": "text/markdown; charset=utf-8",
    "csv": "text/csv; charset=utf-8",
    "webp": "image/webp",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def as_json(value: object, status: int = 200, content_type: str = "application/json") -> Response:
    return TrioResponse(json.dumps(value) + "\n", status, content_type=content_type)


def no_content() -> Response:
    response = TrioResponse(b"", 204)
    del response.headers["Content-Type"], response.headers["Content-Length"]
    return response


def of_problem(problem: Problem) -> Response:
    response = as_json(problem.to_json(), problem.status, "application/problem+json")
    for member, header in (("retry_after", "Retry-After"), ("job", "Tympan-Job")):
        if member in problem.members:
            response.headers[header] = str(problem.members[member])
    if isinstance(problem, Unauthenticated):
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def accepted(job: Job) -> Response:
    response = as_json(job.public(), 202)
    response.headers["Tympan-Job"] = job.id
    response.headers["Location"] = f"/api/jobs/{job.id}"
    response.headers["Preference-Applied"] = "respond-async"
    return response


def of_output(
    job: Job, name: str, content: bytes | Reader, filename: str | None = None
) -> Response:
    response = of_file(name, content, filename)
    response.headers["Tympan-Job"] = job.id
    return response


def of_file(name: str, content: bytes | Reader, filename: str | None = None) -> Response:
    body = content if isinstance(content, bytes) else pieces(content)
    response = TrioResponse(body, content_type=media_type(name))
    if isinstance(content, Reader):
        response.content_length = content.file.length or 0
    offered = name
    if filename and (name.endswith((".pdf", ".zip")) or name in PICTURE_OUTPUTS.values()):
        offered = with_suffix(filename, name[name.rindex(".") :])
    kind = "attachment" if name.endswith((".xlsx", ".zip")) else "inline"
    response.headers["Content-Disposition"] = disposition(offered, kind)
    return response


def of_download(filename: str, content: bytes) -> Response:
    """A user's own file. It may be anything, so no browser may show it as a page of this site."""
    response = TrioResponse(content, content_type="application/octet-stream")
    response.headers["Content-Disposition"] = disposition(filename, "attachment")
    return response


def media_type(name: str) -> str:
    extension = name.rpartition(".")[2]
    return TYPES.get(extension) or mimetypes.types_map[f".{extension}"]


def disposition(filename: str, kind: str = "inline") -> str:
    filename = re.sub(r"[/\\]", "_", filename)
    plain = re.sub(r"[^A-Za-z0-9 ._()-]", "_", filename)
    exact = "" if plain == filename else f"; filename*=UTF-8''{quote(filename, safe='')}"
    return f'{kind}; filename="{plain}"{exact}'


async def pieces(reader: Reader, start: bytes = b"") -> AsyncIterator[bytes]:
    """`start`, and then what is left of a file. Only one piece is in memory at a time."""
    if start:
        yield start
    while reader.position < (reader.file.length or 0):
        yield await reader.read()
