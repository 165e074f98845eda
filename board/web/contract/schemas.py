"""Models as JSON Schema, collected by name for a document's `components`."""

from typing import Any

from pydantic import BaseModel, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import core_schema

from .examples import EXAMPLES

Json = dict[str, Any]


class _Plain(GenerateJsonSchema):
    """Without what code generators stumble on: members' titles, and defaults that say nothing."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> Json:
        if isinstance(schema.get("default"), str | int | float):
            return super().default_schema(schema)
        return self.generate_inner(schema["schema"])


class Schemas:
    def __init__(self) -> None:
        self.by_name: dict[str, Json] = {}

    def ref(self, model: type[BaseModel]) -> Json:
        name = model.__name__
        if name not in self.by_name:
            self._keep(name, self._draw(model))
        return {"$ref": f"#/components/schemas/{name}"}

    def any_of(self, *models: type[BaseModel]) -> Json:
        refs = [self.ref(model) for model in models]
        return {"anyOf": refs} if refs[1:] else refs[0]

    def fields(self, model: type[BaseModel]) -> dict[str, Json]:
        """The members as a query or a form gives them, where there is no null and no object."""
        found = {}
        for name, schema in self._draw(model)["properties"].items():
            plainest, *_ = schema.pop("anyOf", [{}])
            found[name] = plainest | schema
        return found

    def _draw(self, model: type[BaseModel]) -> Json:
        schema = TypeAdapter(model).json_schema(
            ref_template="#/components/schemas/{model}", schema_generator=_Plain
        )
        for name, part in schema.pop("$defs", {}).items():
            self._keep(name, part)
        return schema

    def _keep(self, name: str, schema: Json) -> None:
        self.by_name[name] = schema | ({"examples": [EXAMPLES[name]]} if name in EXAMPLES else {})
