"""Reads a folder of templates: NAME.html, or NAME/index.html with its assets."""

import json
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import jinja2
import jsonschema
from jsonschema.protocols import Validator
from referencing import Registry

from ...problems import CannotStart, Problem
from ..bundles import ENTRY, Bundle
from .fields import Json, mistake
from .sandbox import Template

SCHEMA = "schema.json"

View = Callable[[Json], Json]


def read_templates(folder: Path, views: Mapping[str, View]) -> dict[str, Template]:
    """A view checks a template's data, and makes its variables from it."""
    templates: dict[str, Template] = {}
    path = folder
    try:
        for path in sorted(folder.iterdir()):
            if path.name.startswith((".", "_")):
                continue
            if (path / ENTRY).is_file():
                name, files, schema = path.name, _read_files(path), path / SCHEMA
            elif path.suffix == ".html":
                name, files = path.stem, {ENTRY: path.read_bytes()}
                schema = path.with_suffix(f".{SCHEMA}")
            else:
                continue
            if name in templates:
                raise ValueError(f"there are two templates named {name}")
            view = views.get(name) or partial(_checked, _read_schema(schema))
            templates[name] = Template(name, files, view)
    except jinja2.TemplateSyntaxError as error:
        fault = f"{error.name}, line {error.lineno}: {error.message}"
    except jsonschema.SchemaError as error:
        fault = f"its schema is not valid: {error.message}"
    except json.JSONDecodeError as error:
        fault = f"its schema is not JSON: {error}"
    except (OSError, ValueError, Problem) as error:
        fault = str(error)
    else:
        return templates
    raise CannotStart(f"Setting templates_dir: cannot use {path}: {fault}")


def _read_files(folder: Path) -> dict[str, bytes]:
    bundle = Bundle()
    for path in folder.rglob("*"):
        inner = path.relative_to(folder)
        hidden = any(part.startswith(".") for part in inner.parts)
        if path.is_file() and not hidden and inner != Path(SCHEMA):
            bundle.check_room(path.stat().st_size)
            bundle.add(inner.as_posix(), path.read_bytes())
    return bundle.files


def _read_schema(path: Path) -> Validator:
    schema = json.loads(path.read_bytes()) if path.exists() else {}
    if not isinstance(schema, dict):
        raise ValueError("its schema is not a JSON object")
    kind = jsonschema.validators.validator_for(schema)
    kind.check_schema(schema)
    # With the default registry, a $ref would be fetched from the network.
    return kind(schema, registry=Registry(), format_checker=kind.FORMAT_CHECKER)


def _checked(schema: Validator, data: Json) -> Json:
    if error := jsonschema.exceptions.best_match(schema.iter_errors(data)):
        field = ".".join(["data", *map(str, error.absolute_path)])
        if error.validator == "required" and isinstance(error.validator_value, list):
            missing = next(name for name in error.validator_value if name not in error.instance)
            raise mistake(f"{field}.{missing}", "Field required")
        raise mistake(field, error.message)
    return {"data": data} | data
