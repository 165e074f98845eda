"""A source is a document as JSON: its HTML, Markdown, template data or URL, assets and options."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from ...supervisor.browser.messages import Document
from ..problems import mistake
from ..validation import Base64, Line, parse_json, validate
from .bundles import ENTRY, Bundle, as_page, check_count, clean_path
from .option_checks import check_named_assets, check_options
from .options import Options
from .records import check_records
from .tailoring import Members, Tailoring
from .template_folder import TemplateFiles, name_of
from .visits import Visit, document_at


def _few_enough(assets: object) -> object:
    if isinstance(assets, dict):  # Before any is decoded, or becomes a fault of its own.
        check_count(len(assets))
    return assets


def _one_or_a_list(data: object) -> object:
    if isinstance(data, list):
        check_records(data)
    elif not isinstance(data, dict):
        raise ValueError("expected a JSON object, or a list of them")
    try:
        json.dumps(data, allow_nan=False)
    except ValueError:  # 1e999 is read as infinity, which cannot be written again.
        raise ValueError("holds a number that is too large") from None
    return data


class Source(Visit):
    """A document, as exactly one of `html`, `markdown`, `template` (with `data`) and `url`."""

    html: str | None = None
    markdown: str | None = None
    template: Line | None = None
    data: Annotated[Members | list[Members], BeforeValidator(_one_or_a_list)] | None = Field(
        None, description="What the template shows. A list of such records makes a mail merge"
    )
    assets: Annotated[dict[str, Base64], BeforeValidator(_few_enough)] = Field(
        {}, description="Files that it refers to, in base64, by path"
    )
    options: Options = Options()
    separate: bool = Field(False, exclude=True, description="Short for the option of that name")

    @model_validator(mode="before")
    @classmethod
    def _with_separate_as_an_option(cls, members: object) -> object:
        if not (isinstance(members, dict) and "separate" in members):
            return members
        if isinstance(options := members.get("options", {}), dict):
            options = {"separate": members["separate"], **options}
        return {**members, "options": options}

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if [self.html, self.markdown, self.template, self.url].count(None) != 3:
            raise ValueError("give exactly one of html, markdown and template, or else a url")
        if self.url is None and (self.headers or self.cookies or self.user_agent is not None):
            raise ValueError("headers, cookies and user_agent need a url")
        if (self.template is None) != (self.data is None):
            raise ValueError("template and data go together")
        has_records = isinstance(self.data, list)
        check_options(self.options, "options.", template=self.template, has_records=has_records)
        return self

    def digest(self) -> str:
        """The same for two sources that differ only in how their JSON was written."""
        members = self.model_dump(mode="json", include=set(Source.model_fields))
        return hashlib.sha256(json.dumps(members, sort_keys=True).encode()).hexdigest()

    def check_assets(self, templates: TemplateFiles) -> None:
        """Refuse a step that names a file which neither it nor the operator's template has."""
        if any(step.assets for step in self.options.steps):
            own = (templates[entry] for entry in templates if name_of(entry) == self.template)
            paths = {ENTRY, *map(clean_path, self.assets), *next(own, ())}
            check_named_assets(self.options, paths, "options.")

    def document(self, converted: Mapping[str, bytes] | None = None) -> Document:
        """The page with its assets. For Markdown or a template, give what it was converted to."""
        if self.url is not None:
            return document_at(self.url, self.visitor(), Bundle(self.assets).files)
        page = converted or {ENTRY: as_page(self.html or "")}
        return Bundle(page, self.assets).document_at(ENTRY)


def read_source(files: Mapping[str, bytes]) -> Source:
    """From a request's `source`, or from a `stored` one and the `tailoring` that was asked for."""
    if "stored" not in files:
        return validate(Source, parse_json(files["source"]))
    tailoring = validate(Tailoring, parse_json(files["tailoring"]))
    return validate(Source, tailoring.applied_to(json.loads(files["stored"])))


def check_template(name: str, known: Sequence[str]) -> None:
    if name not in known:
        raise mistake("template", f"give one of {', '.join(known)}")
