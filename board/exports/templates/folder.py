"""Reads a folder of templates: NAME.html, or NAME/index.html with its assets."""

from collections.abc import Callable, Mapping
from pathlib import Path

import jinja2

from ...problems import CannotStart, Problem
from ..bundles import ENTRY, Bundle
from .fields import Json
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
            view = views.get(name) or _schema_view(schema)
            templates[name] = Template(name, files, view)
    except jinja2.TemplateSyntaxError as error:
        fault = f"{error.name}, line {error.lineno}: {error.message}"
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


def _schema_view(path: Path) -> View:
    from .schemas import read_schema  # Slow to load, and no built-in template needs it.

    return read_schema(path)
