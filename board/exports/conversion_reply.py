"""A `Printable` on its way from the task that converted it to the server."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt

from ...supervisor.browser.messages import Document
from ...supervisor.tasks.messages import Payload
from ..problems import RenderFailed
from ..validation import Model, validate
from .bundles import Bundle, clean_path
from .content import Printable
from .options import Options
from .records import MAX_RECORDS, Group, Heading, Record

_APART = "/"  # No path in a document begins so.


class _Values(Model):
    entry: str
    options: Mapping[str, Any] = {}
    names: list[str] = Field([], max_length=MAX_RECORDS)
    groups: Mapping[NonNegativeInt, Annotated[list[Heading], Field(min_length=1)]] = Field({})


def to_reply(printable: Printable) -> Payload:
    apart = {"xml": printable.invoice_xml}
    for index, record in enumerate(printable.records):
        apart |= {f"page/{index}": record.page, f"xml/{index}": record.invoice_xml}
    apart |= {f"group/{start}": group.page for start, group in printable.groups.items()}
    values = {
        "entry": printable.document.entry,
        "options": printable.options.model_dump(mode="json"),
        "names": [record.name for record in printable.records],
        "groups": {at: [*map(asdict, group.headings)] for at, group in printable.groups.items()},
    }
    files = {_APART + name: content for name, content in apart.items() if content is not None}
    return Payload(values, {**printable.document.files, **files})


def from_reply(reply: Payload, options: Options | None) -> Printable:
    """A document may have taken the child over, so its reply is checked as a request would be.

    `options` are those of the request, if the server has read them itself.
    """
    values, files = validate(_Values, reply.values), reply.files
    own = Bundle({name: files[name] for name in files if not name.startswith(_APART)})
    try:
        records = [
            Record(name, files[f"{_APART}page/{index}"], files.get(f"{_APART}xml/{index}"))
            for index, name in enumerate(values.names)
        ]
        groups = {
            start: Group(files[f"{_APART}group/{start}"], headings)
            for start, headings in values.groups.items()
        }
    except KeyError:
        raise RenderFailed("The process that read it gave a reply that makes no sense.") from None
    document = Document(own.files, clean_path(values.entry))
    options = options or validate(Options, values.options)
    return Printable(document, options, files.get(f"{_APART}xml"), records, groups)
