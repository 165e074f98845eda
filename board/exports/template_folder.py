"""Reads a folder of templates. Each is NAME.html, or NAME/index.html with its assets.

The server reads the operator's folder once, at its start, so editing it later changes nothing.
"""

from pathlib import Path

from ..basics import STATIC
from ..problems import CannotStart, Problem
from .bundles import ENTRY, Bundle

BUILT_IN = STATIC / "templates"
SCHEMA = "schema.json"

# By the name of each template's file or folder, its files. Its schema is among them as `SCHEMA`.
TemplateFiles = dict[str, dict[str, bytes]]


def unusable(template: object, fault: object) -> CannotStart:
    return CannotStart(f"Setting templates_dir: cannot use {template}: {fault}")


def name_of(entry: str) -> str:
    return entry.removesuffix(".html")


def read_templates(folder: Path) -> TemplateFiles:
    templates: TemplateFiles = {}
    path = folder
    try:
        for path in sorted(folder.iterdir()):
            if not path.name.startswith((".", "_")) and (files := _read_template(path)):
                if name_of(path.name) in map(name_of, templates):
                    raise ValueError(f"there are two templates named {name_of(path.name)}")
                templates[path.name] = files
    except (OSError, ValueError, Problem) as error:
        raise unusable(path, error) from None
    return templates


def _read_template(path: Path) -> dict[str, bytes]:
    """Empty if it is no template."""
    bundle = Bundle()
    if (path / ENTRY).is_file():
        for file in path.rglob("*"):
            inner = file.relative_to(path)
            if file.is_file() and not any(part.startswith(".") for part in inner.parts):
                bundle.check_room(file.stat().st_size)
                bundle.add(inner.as_posix(), file.read_bytes())
    elif path.suffix == ".html":
        bundle.add(ENTRY, path.read_bytes())
        if (schema := path.with_suffix(f".{SCHEMA}")).exists():
            bundle.add(SCHEMA, schema.read_bytes())
    return bundle.files
