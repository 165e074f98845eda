"""The routes that print, and those of stored documents."""

from ... import problems as p
from ...exports.documents.library import DocumentFilter
from ...exports.options import Options
from ...exports.sources import Source
from ...exports.tailoring import Tailoring
from ..routing import BYTES, FORM, JSON, PDF, TEXT, FormBody, Reply, json_of
from . import replies as r
from .job_routes import A_FILE, ACCEPTED, ANY_JOB, WAITING
from .parts import DONE, GOTENBERG_FIELDS, DocumentChange, DocumentToStore, Operation

PRINTING = (*ANY_JOB, p.CapacityExceeded, p.RenderFailed, p.RenderTimeout)
PRINTED = {200: Reply("The PDF", {PDF: BYTES}, (*A_FILE, "Tympan-Warnings")), **ACCEPTED}
FILES = {
    "files": {
        "type": "array",
        "items": BYTES,
        "minItems": 1,
        "description": "The page, as index.html, and its assets. Each goes by its file name",
    }
}

EXPORTS = (
    Operation(
        "export",
        "POST /api/exports",
        "Print a document as a PDF",
        PRINTED,
        PRINTING,
        body={
            JSON: Source,
            "text/html": TEXT | {"examples": ["<h1>Hello</h1>"]},
            "text/markdown": TEXT | {"examples": ["# Hello"]},
            "application/zip": BYTES,
            FORM: FormBody(FILES, Options),
        },
        query=Options,
        headers=WAITING,
        note="With a JSON body, options go in its member `options`, and the query must be empty. "
        "With no free slot the answer is 503 at once, unless the operator lets requests wait.",
    ),
)

DOCUMENT = "/api/documents/{document_id}"
OPENING = (p.NotFound, p.OutputLost)
DOCUMENTS = (
    Operation(
        "create_document",
        "POST /api/documents",
        "Store a document, or a copy of one",
        json_of(r.Document, 201, "Location"),
        OPENING,
        body={JSON: DocumentToStore},
    ),
    Operation(
        "list_documents",
        "GET /api/documents",
        "List your documents, newest first",
        json_of(r.DocumentList),
        query=DocumentFilter,
    ),
    Operation(
        "get_document",
        f"GET {DOCUMENT}",
        "Get a document with its source",
        json_of(r.DocumentInFull),
        (p.OutputLost,),
    ),
    Operation(
        "change_document",
        f"PUT {DOCUMENT}",
        "Rename a document, or replace its source",
        json_of(r.Document),
        OPENING,
        body={JSON: DocumentChange},
        needs_body=False,
    ),
    Operation("delete_document", f"DELETE {DOCUMENT}", "Delete a document and its link", DONE),
    Operation(
        "export_document",
        f"POST {DOCUMENT}/export",
        "Print a stored document",
        PRINTED,
        PRINTING,
        body={JSON: Tailoring},
        needs_body=False,
        headers=WAITING,
    ),
    Operation(
        "publish",
        f"PUT {DOCUMENT}/publication",
        "Give a document a public link",
        json_of(r.Publication),
    ),
    Operation("unpublish", f"DELETE {DOCUMENT}/publication", "End the link for good", DONE),
    Operation(
        "download",
        "GET /p/{slug}.pdf",
        "Download a published document",
        {200: Reply("The PDF", {PDF: BYTES}, ("Content-Disposition",))},
        PRINTING,
        access="anyone",
        note="The first download after a change prints. HEAD never does.",
    ),
)

GOTENBERG = (
    *(
        Operation(
            f"gotenberg_{kind}",
            f"POST /forms/chromium/convert/{kind}",
            f"Print {name} for a Gotenberg client",
            {
                **PRINTED,
                415: Reply("The body is not a form", {"text/plain": TEXT}),
            },
            (*PRINTING, p.Forbidden),
            body={FORM: FormBody(FILES, GOTENBERG_FIELDS)},
            headers=("Gotenberg-Output-Filename", "Gotenberg-Trace", *WAITING),
            access="gotenberg",
            note="A field that Tympan cannot honour is a 400 that names it.",
        )
        for kind, name in (("html", "HTML"), ("markdown", "Markdown"))
    ),
    Operation(
        "gotenberg_health",
        "GET /health",
        "Tell whether exports can be made",
        json_of(r.GotenbergHealth) | json_of(r.GotenbergHealth, 503),
        access="anyone",
    ),
    Operation(
        "gotenberg_version",
        "GET /version",
        "Get Tympan's version",
        {200: Reply("The version", {"text/plain": TEXT})},
        (p.Forbidden,),
        access="gotenberg",
    ),
)
