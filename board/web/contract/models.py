"""What the models in `described` and `result` are made of. They only describe, and never run."""

from typing import Annotated, Any

import pydantic
from pydantic import Field

Number = Annotated[str, Field(pattern=r"^-?[0-9]+(\.[0-9]+)?$")]
Sha256 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class OpenModel(pydantic.BaseModel):
    """Open to unknown members, because a later version may add some."""

    model_config = pydantic.ConfigDict(defer_build=True)


def always(meaning: str) -> Any:
    return Field(description=meaning)


def sometimes(meaning: str | None = None) -> Any:
    """A member that may be absent, which is not the same as null."""
    return Field(None, description=meaning)
