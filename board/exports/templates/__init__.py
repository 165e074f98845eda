"""Templates: data in, a page and its assets out."""

from pathlib import Path

from . import cv, invoice
from .fields import mistake
from .folder import read_templates

BUILT_IN = Path(__file__).parents[3] / "static" / "templates"


class Templates:
    """Read and compiled once, so that a broken one stops the start instead of an export."""

    def __init__(self, templates_dir: Path | None) -> None:
        self._templates = read_templates(BUILT_IN, {"cv": cv.view, "invoice": invoice.view})
        if templates_dir:
            self._templates |= read_templates(templates_dir, {})
        self.names = sorted(self._templates)

    def render(self, name: str, data: object, *, has_footer: bool = False) -> dict[str, bytes]:
        """The document's files by path. Blocks.

        `has_footer` tells the template that the export brings a footer of its own.
        """
        if name not in self._templates:
            raise mistake("template", f"give one of {', '.join(self.names)}")
        if not isinstance(data, dict):
            raise mistake("data", "expected a JSON object")
        return self._templates[name].render(data, has_footer)
