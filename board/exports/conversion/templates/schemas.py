"""Checks a template's data against the JSON Schema that lies beside it."""

import json
from collections.abc import Callable
from functools import partial

import jsonschema
from jsonschema.protocols import Validator
from referencing import Registry

from ....problems import mistake
from .fields import Json


def schema_view(text: bytes) -> Callable[[Json], Json]:
    """A view that lets through what the schema allows. Raises `ValueError` for a bad schema."""
    try:
        schema = json.loads(text)
        if not isinstance(schema, dict):
            raise ValueError("its schema is not a JSON object")
        kind = jsonschema.validators.validator_for(schema)
        kind.check_schema(schema)
    except json.JSONDecodeError as error:
        raise ValueError(f"its schema is not JSON: {error}") from None
    except jsonschema.SchemaError as error:
        raise ValueError(f"its schema is not valid: {error.message}") from None
    # With the default registry, a $ref would be fetched from the network.
    return partial(_checked, kind(schema, registry=Registry(), format_checker=kind.FORMAT_CHECKER))


def _checked(schema: Validator, data: Json) -> Json:
    if error := jsonschema.exceptions.best_match(schema.iter_errors(data)):
        field = ".".join(["data", *map(str, error.absolute_path)])
        if error.validator == "required" and isinstance(error.validator_value, list):
            missing = next(name for name in error.validator_value if name not in error.instance)
            raise mistake(f"{field}.{missing}", "Field required")
        raise mistake(field, error.message)
    return {"data": data} | data
