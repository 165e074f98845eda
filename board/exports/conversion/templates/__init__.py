"""Templates: data in, a page and its assets out."""

import jinja2

from ....problems import Problem, mistake
from ...template_folder import BUILT_IN, SCHEMA, TemplateFiles, name_of, read_templates, unusable
from . import cv, invoice
from .fields import Json
from .sandbox import Template

# A view checks a template's data, and makes the template's variables from it.
_VIEWS = {"cv": cv.view, "invoice": invoice.view}


class Templates:
    """The built-in templates and the operator's, compiled. Raises `CannotStart` for a bad one."""

    def __init__(self, own: TemplateFiles) -> None:
        built_in = read_templates(BUILT_IN).items()
        self._templates = {name: Template(name, files, _VIEWS[name]) for name, files in built_in}
        for entry, files in own.items():
            self._templates[name_of(entry)] = _compile(entry, dict(files))
        self._electronic = {"invoice"} - set(map(name_of, own))
        self.names = sorted(self._templates)

    def render(
        self, name: str, data: Json, *, has_footer: bool = False, factur_x: bool = False
    ) -> dict[str, bytes]:
        """The document's files by path.

        `has_footer` tells the template that the export brings a footer of its own. With
        `factur_x`, the invoice's XML is among the files.
        """
        if factur_x and name not in self._electronic:
            raise mistake("options.factur_x", "only the built-in invoice template can make its XML")
        return self._templates[name].render(
            data, has_footer, invoice.xml_files if factur_x else None
        )


def _compile(entry: str, files: dict[str, bytes]) -> Template:
    from .schemas import schema_view  # Slow to load, and no built-in template needs it.

    try:
        view = schema_view(files.pop(SCHEMA, b"{}"))
        return Template(name_of(entry), files, view)
    except jinja2.TemplateSyntaxError as error:
        raise unusable(entry, f"{error.name}, line {error.lineno}: {error.message}") from None
    except (ValueError, Problem) as error:
        raise unusable(entry, error) from None
