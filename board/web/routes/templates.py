"""The templates that an export may name."""

from ...accounts.credentials import Caller
from ...shapes import Shape
from ..requests import services
from ..routing import Route


class TemplateList(Shape):
    templates: list[str]


@Route("exports", "GET /api/templates")
async def list_templates(_: Caller) -> TemplateList:
    """List the templates."""
    return {"templates": services().exports.converter.templates}
