"""A source is a document as JSON. Here it, or any other form, becomes a document to print."""

import base64
import json
import string
from collections.abc import Callable
from typing import Annotated, Any, Self, TypeVar, TypeVarTuple

import trio
from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, model_validator

from ...supervisor.browser.messages import Document
from ..validation import Line, Model
from .bundles import ENTRY, Bundle, as_page
from .markdown import markdown_page
from .options import Options
from .templates import Templates

T = TypeVar("T")
Args = TypeVarTuple("Args")

_BLANKS = str.maketrans("", "", string.whitespace)


def _from_base64(text: object) -> bytes:
    try:
        # Splitting at the blanks would make an object of every word.
        return base64.b64decode(str.translate(text, _BLANKS), validate=True)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise ValueError("must be base64") from None


def _to_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _finite(data: dict[str, Any]) -> dict[str, Any]:
    try:
        json.dumps(data, allow_nan=False)
    except ValueError:  # 1e999 is read as infinity, which cannot be written again.
        raise ValueError("holds a number that is too large") from None
    return data


Asset = Annotated[
    bytes, BeforeValidator(_from_base64, json_schema_input_type=str), PlainSerializer(_to_base64)
]


class Source(Model):
    """A document, as exactly one of `html`, `markdown` and `template` (with `data`)."""

    html: str | None = None
    markdown: str | None = None
    template: Line | None = None
    data: Annotated[dict[str, Any], AfterValidator(_finite)] | None = None
    assets: dict[str, Asset] = Field({}, description="Files that it refers to, in base64, by path")
    options: Options = Options()

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if [self.html, self.markdown, self.template].count(None) != 2:
            raise ValueError("give exactly one of html, markdown and template")
        if (self.template is None) != (self.data is None):
            raise ValueError("template and data go together")
        return self


class Sources:
    def __init__(self, templates: Templates) -> None:
        self.templates = templates
        # A small body may turn into a large document, before any gate.
        self._unpackers = trio.CapacityLimiter(2)

    async def document(self, source: Source) -> Document:
        return await self.unpack(self._compose, source)

    async def unpack(self, work: Callable[[*Args], T], *args: *Args) -> T:
        """Do blocking work on a request's content, a few requests at a time."""
        return await trio.to_thread.run_sync(work, *args, limiter=self._unpackers)

    def _compose(self, source: Source) -> Document:
        if source.template is not None:
            has_footer = bool(source.options.footer_html)
            files = self.templates.render(source.template, source.data, has_footer=has_footer)
        elif source.markdown is not None:
            files = {ENTRY: as_page(markdown_page(source.markdown))}
        else:
            files = {ENTRY: as_page(source.html or "")}
        bundle = Bundle()
        for path, data in (*files.items(), *source.assets.items()):
            bundle.add(path, data)
        return bundle.document_at(ENTRY)
