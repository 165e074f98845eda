"""What all steps have in common."""

from typing import Annotated

from pydantic import AfterValidator, StringConstraints

from ...problems import InvalidRequest
from ...validation import Model
from ..bundles import MAX_PATH, clean_path


class Step(Model):
    @property
    def assets(self) -> tuple[str, ...]:
        """The paths of the files that it needs, besides the PDFs that it works on."""
        return ()


def _clean(path: str) -> str:
    try:
        return clean_path(path)
    except InvalidRequest as problem:
        raise ValueError(problem.detail) from None


AssetPath = Annotated[
    str, StringConstraints(min_length=1, max_length=MAX_PATH), AfterValidator(_clean)
]
