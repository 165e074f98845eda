"""The routes as an OpenAPI 3.1 document."""

import json
import re
from collections.abc import Mapping, Sequence

from ... import __version__
from ... import problems as p
from ..requests import COOKIE
from . import compare_routes, export_routes, job_routes, replies, server_routes
from .parts import (
    IN_PATH,
    IN_REPLY,
    IN_REQUEST,
    JSON,
    PROBLEM,
    TEXT,
    Content,
    Form,
    Operation,
    Reply,
)
from .schemas import Json, Schemas

ABOUT = """\
Exports HTML to PDF, and compares an invoice PDF with an order CSV.

A route that starts a job waits for it, and a caller who disconnects cancels it. An error is a \
`Problem` with a stable `code`. Another owner's id is answered like an unknown one. A later \
version may add members, codes and states. An empty parameter counts as absent. \
`asyncapi.json` describes the WebSocket at `/ws`."""
TAGS = {
    "exports": ("HTML, Markdown and templates to PDF", export_routes.EXPORTS),
    "documents": ("Stored documents and their public links", export_routes.DOCUMENTS),
    "comparisons": ("An invoice PDF against an order CSV", compare_routes.COMPARISONS),
    "goals": ("Due dates and budgets for comparisons", compare_routes.GOALS),
    "jobs": ("Exports and comparisons, under way and ended", job_routes.JOBS),
    "accounts": ("Sessions, tokens and users", server_routes.ACCOUNTS),
    "server": ("How the server is, its gates and its nodes", server_routes.SERVER),
    "gotenberg": ("Gotenberg's routes, whose errors are plain text", export_routes.GOTENBERG),
    "pages": ("The web app", server_routes.WEB_APP),
}
SECURITY = {
    "token": {"type": "http", "scheme": "bearer", "description": "From `tympan token create`"},
    "session": {"type": "apiKey", "in": "cookie", "name": COOKIE},
    "context": {
        "type": "apiKey",
        "in": "header",
        "name": "X-Session-Context",
        "description": "The session's `context`, which every write with a cookie must repeat",
    },
    "basic": {"type": "http", "scheme": "basic", "description": "A token as the password"},
    "key": {"type": "apiKey", "in": "header", "name": "X-Api-Key", "description": "A token"},
}
# What the Gotenberg routes answer with in place of the problem's own status.
GOTENBERG_STATUSES = {p.RenderTimeout: (503,), p.RenderFailed: (400, 409, 500)}
PROBLEM_HEADERS = {401: ["WWW-Authenticate"], 429: ["Retry-After"], 503: ["Retry-After"]}
AFTER_ADMISSION = (409, 422, 500, 503, 504, 507)
EVERYWHERE: tuple[type[p.Problem], ...] = (p.InvalidRequest, p.RateLimited, p.InternalError)


def servers(site: str) -> list[Json]:
    return [{"url": site}]


def document() -> Json:
    """All but `servers`."""
    schemas = Schemas()
    paths: dict[str, Json] = {}
    for tag, (_, operations) in TAGS.items():
        for operation in operations:
            method, path = operation.route.split()
            described = {"tags": [tag], **_describe(operation, schemas)}
            paths.setdefault(path, {})[method.lower()] = described
    return {
        "openapi": "3.1.0",
        "info": {"title": "Tympan", "version": __version__, "description": ABOUT},
        "tags": [{"name": tag, "description": about} for tag, (about, _) in TAGS.items()],
        "paths": paths,
        "components": {
            "schemas": schemas.by_name,
            "headers": IN_REPLY,
            "securitySchemes": SECURITY,
            "examples": {
                code: {"value": kind().to_json()} for code, kind in p.Problem.by_code.items()
            },
        },
    }


def _describe(operation: Operation, schemas: Schemas) -> Json:
    responses = {status: _reply(reply, schemas) for status, reply in operation.replies.items()}
    for status, kinds in _problems(operation).items():
        responses[status] = _refusal(operation, status, kinds, schemas)
    if "Gotenberg-Trace" in operation.headers:
        for response in responses.values():
            response.setdefault("headers", {}).update(_headers(["Gotenberg-Trace"]))
    described: Json = {
        "operationId": operation.name,
        "summary": operation.summary,
        "security": _security(operation),
        "parameters": _parameters(operation, schemas),
        "responses": {str(status): responses[status] for status in sorted(responses)},
    }
    who = "For operators only." if operation.access == "operator" else ""
    if note := f"{who} {operation.note}".strip():
        described["description"] = note
    if operation.body:
        content = _content(operation.body, schemas)
        described["requestBody"] = {"required": operation.needs_body, "content": content}
    return described


def _security(operation: Operation) -> list[Json]:
    if operation.access == "anyone":
        return []
    ways = [["token"], ["session"] if _is_a_read(operation) else ["session", "context"]]
    if operation.access == "gotenberg":
        ways += [["basic"], ["key"]]
    return [{scheme: [] for scheme in way} for way in ways]


def _parameters(operation: Operation, schemas: Schemas) -> list[Json]:
    found = [
        {"name": name, "in": "path", "required": True, **IN_PATH[name]}
        for name in re.findall(r"{(\w+)}", operation.route)
    ]
    for name, schema in (schemas.fields(operation.query) if operation.query else {}).items():
        # A generated client would send every default, and a JSON body allows no query.
        default = f" (default: {json.dumps(schema.pop('default'))})" if "default" in schema else ""
        meaning = schema.pop("description") + default
        form = {"schema": schema}
        if schema.get("type") == "object":
            form = {"content": {JSON: form}}
        found.append({"name": name, "in": "query", "description": meaning, **form})
    return found + [
        {"name": name, "in": "header", **IN_REQUEST[name]} for name in operation.headers
    ]


def _problems(operation: Operation) -> dict[int, list[type[p.Problem]]]:
    kinds = [*EVERYWHERE, *operation.problems]
    for applies, more in (
        (operation.access != "anyone", [p.Unauthenticated, p.SessionContextRequired]),
        (operation.access != "anyone", [p.GateClosed]),  # Checking a caller takes the database.
        (operation.access == "operator", [p.Forbidden]),
        ("{" in operation.route, [p.NotFound]),
        (bool(operation.body), [p.RequestTimeout, p.TooLarge]),
        (not _is_a_read(operation), [p.StorageFull]),
        ("Idempotency-Key" in operation.headers, [p.IdempotencyMismatch]),
    ):
        kinds += more if applies else []
    instead = GOTENBERG_STATUSES if operation.access == "gotenberg" else {}
    by_status: dict[int, list[type[p.Problem]]] = {}
    for kind in dict.fromkeys(kinds):
        for status in instead.get(kind, (kind.status,)):
            by_status.setdefault(status, []).append(kind)
    return by_status


def _refusal(
    operation: Operation, status: int, kinds: Sequence[type[p.Problem]], schemas: Schemas
) -> Json:
    examples = {kind.code: {"$ref": f"#/components/examples/{kind.code}"} for kind in kinds}
    content: Json = {PROBLEM: {"schema": schemas.ref(replies.Problem), "examples": examples}}
    if operation.access == "gotenberg":
        content["text/plain"] = {"schema": TEXT}
        if status not in (400, 404, 429):  # These may come before the route is reached.
            del content[PROBLEM]
    headers = [*PROBLEM_HEADERS.get(status, ())]
    if 202 in operation.replies and status in AFTER_ADMISSION:
        headers.append("Tympan-Job")
    meaning = "\n\n".join(f"`{kind.code}`: {kind.title}" for kind in kinds)
    return _reply(Reply(meaning, headers=headers), schemas) | {"content": content}


def _reply(reply: Reply, schemas: Schemas) -> Json:
    described = {
        "description": reply.meaning,
        "headers": _headers(reply.headers),
        "content": _content(reply.content, schemas),
    }
    return {member: value for member, value in described.items() if value}


def _headers(names: Sequence[str]) -> Json:
    return {name: {"$ref": f"#/components/headers/{name}"} for name in names}


def _content(by_type: Mapping[str, Content], schemas: Schemas) -> Json:
    return {kind: {"schema": _schema(content, schemas)} for kind, content in by_type.items()}


def _schema(content: Content, schemas: Schemas) -> Json:
    match content:
        case dict():
            return content
        case tuple():
            return schemas.any_of(*content)
        case Form(files, fields):
            more = fields if isinstance(fields, dict) else schemas.fields(fields)
            return {"type": "object", "properties": files | more, "required": [*files]}
    return schemas.ref(content)


def _is_a_read(operation: Operation) -> bool:
    return operation.route.startswith("GET ")
