"""What all steps have in common."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field, StringConstraints

from ...problems import InvalidRequest
from ...validation import Model
from ..bundles import MAX_PATH, clean_path


class Step(Model):
    @property
    def assets(self) -> tuple[str, ...]:
        """The paths of the files that it needs, besides the PDFs that it works on."""
        return ()


def added(default: object, **field: Any) -> Any:
    """A member that stays out of a dump while it has its default, so that old digests hold."""
    return Field(default, exclude_if=lambda value: value == default, **field)


def _clean(path: str) -> str:
    try:
        return clean_path(path)
    except InvalidRequest as problem:
        raise ValueError(problem.detail) from None


AssetPath = Annotated[
    str, StringConstraints(min_length=1, max_length=MAX_PATH), AfterValidator(_clean)
]
