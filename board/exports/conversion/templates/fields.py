"""What the templates' data has in common: it comes from forms and files, with gaps."""

import re
from typing import Annotated, Any

import pydantic
from pydantic import AfterValidator, BeforeValidator
from pydantic.alias_generators import to_camel

from .markup import as_line, as_prose


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


class Part(pydantic.BaseModel):
    """A member that is null or blank counts as left out."""

    model_config = pydantic.ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: object) -> object:
        if isinstance(given, dict):
            return {name: value for name, value in given.items() if not is_blank(value)}
        return given


class CamelPart(Part):
    """So does a list with nothing in it, which would hide the same member under another name."""

    model_config = pydantic.ConfigDict(alias_generator=to_camel)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _without_empty_lists(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        return {
            name: value
            for name, value in given.items()
            if not (isinstance(value, list) and all(map(is_blank, value)))
        }


def _text(value: object) -> str:
    if isinstance(value, bool | list | dict):
        raise ValueError("expected text")
    return "" if value is None else str(value).strip()


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _filled(texts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(filter(None, texts))


def _picture(address: str) -> str:
    """An asset's path, a web address or an embedded image. Any other scheme is dropped."""
    return address if re.match(r"(?i)data:image/|https?://|[^:]*$", address) else ""


Text = Annotated[str, BeforeValidator(_text)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_listed), AfterValidator(_filled)]
# These three may hold HTML, of which the formatting is kept.
Phrase = Annotated[Text, AfterValidator(as_line)]
Phrases = Annotated[tuple[Phrase, ...], BeforeValidator(_listed), AfterValidator(_filled)]
Paragraphs = Annotated[
    tuple[Annotated[Text, AfterValidator(as_prose)], ...],
    BeforeValidator(_listed),
    AfterValidator(_filled),
]
Picture = Annotated[Text, AfterValidator(_picture)]
Json = dict[str, Any]
