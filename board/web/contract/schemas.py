"""Turns the types of requests and replies into JSON Schema, for a document's `components`."""

import json
import re
from typing import Any, Literal, NotRequired, get_args, get_origin, get_type_hints

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import core_schema

from ...jobs.kinds import KINDS
from ...shapes import Json
from . import described
from .examples import EXAMPLES


def explained(declared: object) -> tuple[str, str]:
    """The summary and the description in a docstring, each as one line."""
    summary, _, rest = (declared.__doc__ or "").partition("\n\n")
    return " ".join(summary.split()).removesuffix("."), " ".join(rest.split())


class _Plain(GenerateJsonSchema):
    """Without what code generators stumble on: members' titles, and defaults that say nothing."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> Json:
        if isinstance(schema.get("default"), str | int | float):
            return super().default_schema(schema)
        return self.generate_inner(schema["schema"])

    def normalize_name(self, name: str) -> str:
        return re.sub("^Public(?=[A-Z])", "", super().normalize_name(name))

    def typed_dict_schema(self, schema: core_schema.TypedDictSchema) -> Json:
        drawn = super().typed_dict_schema(schema)
        for name, declared in get_type_hints(schema["cls"], include_extras=True).items():
            member = get_args(declared)[0] if get_origin(declared) is NotRequired else declared
            for note in getattr(member, "__metadata__", ()):
                if isinstance(note, str):
                    drawn["properties"][name]["description"] = note
        return drawn


class Schemas:
    """Collects in `by_name` every named schema that the given types lead to."""

    def __init__(self) -> None:
        self.by_name: dict[str, Json] = {}
        self._described = vars(described) | {"KindName": Literal[tuple(KINDS)]}
        self._drawn: dict[object, Json] = {}

    def of(self, declared: Any) -> Json:
        """The schema of a type. For a model or a shape, that is a reference to its name.

        A text stands for the type that has that name in `described`.
        """
        declared = self._described[declared] if isinstance(declared, str) else declared
        if declared not in self._drawn:
            # Inside a list, even the outermost model is drawn as a reference.
            self._drawn[declared] = self._draw(list[declared])["items"]
        return self._drawn[declared]

    def fields(self, model: object) -> dict[str, Json]:
        """The members as a query or a form gives them, where there is no null and no object."""
        found = {}
        for name, schema in self._draw(model)["properties"].items():
            plainest, *_ = schema.pop("anyOf", [{}])
            found[name] = plainest | schema
        return found

    def _draw(self, declared: Any) -> Json:
        reference = "#/components/schemas/{model}"
        marked = TypeAdapter(declared).json_schema(ref_template=reference, schema_generator=_Plain)
        schema: Json = json.loads(json.dumps(marked), object_hook=self._resolved)
        for name, part in schema.pop("$defs", {}).items():
            examples = {"examples": [EXAMPLES[name]]} if name in EXAMPLES else {}
            self.by_name[name] = part | {"title": name} | examples
        return schema

    def _resolved(self, part: Json) -> Json:
        """Puts the real schema in the place of a mark that `described_as` has left."""
        if name := part.pop("described_as", None):
            return self.of(name) | part
        return part
