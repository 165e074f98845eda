"""One request's fields and files, and all that is found wrong while they are read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ...problems import InvalidRequest
from ...validation import M, validate
from .files import Upload, flat_name
from .values import boolean, shortened, unmarshal

T = TypeVar("T")

INVALID = "Invalid form data: "
# Files that come in these fields are for the steps. Any other file goes by its name alone.
ASSET_FIELDS = ("embeds", "watermark", "stamp", "facturxXml")
MAX_PARSED = 2**16  # The most characters of a field that a pattern or the JSON parser reads.
MAX_FAULTS = 50


def unsupported(name: str) -> str:
    return f"{name}: Tympan does not support this. Leave it out."


@dataclass(repr=False)
class GotenbergForm:
    """Reading goes on after a mistake, and `check` raises at the end.

    Gotenberg lists every *fault* of a single field, in the order that it reads them. Only if there
    is none does it give a *refusal*, such as that of two fields which exclude each other.
    """

    fields: dict[str, list[str]] = field(default_factory=dict)
    files: list[Upload] = field(default_factory=list)
    uploads: dict[str, list[Upload]] = field(default_factory=dict)  # By one of ASSET_FIELDS.
    assets: dict[str, bytes] = field(default_factory=dict)  # Those that steps name, by path.
    _faults: list[str] = field(default_factory=list)
    _refusals: list[str] = field(default_factory=list)

    def add_field(self, name: str, text: str) -> None:
        self.fields.setdefault(name, []).append(text)

    def add_file(self, field_name: str, filename: str, content: bytes) -> None:
        upload = Upload(flat_name(filename), content)
        if upload.name in ("", ".", ".."):
            raise InvalidRequest(f"{INVALID}{shortened(filename)!r} is not a file's name")
        if field_name in ASSET_FIELDS:
            self.uploads.setdefault(field_name, []).append(upload)
        else:
            self.files.append(upload)

    def as_asset(self, upload: Upload) -> str:
        """Its path for a step. It lies in a folder of its own, where no file of a page can be."""
        path = f"{len(self.assets) + 1}/{upload.name}"
        self.assets[path] = upload.content
        return path

    def texts(self, name: str) -> list[str]:
        return self.fields.get(name, [])

    def text(self, name: str) -> str:
        """Of repeated fields the first counts. An empty one is as if it were left out."""
        return next(iter(self.texts(name)), "")

    def read(self, name: str, parse: Callable[[str], T], default: T, most: int = MAX_PARSED) -> T:
        return self.parse(name, self.text(name), parse, default, most)

    def parse(
        self, name: str, text: str, parse: Callable[[str], T], default: T, most: int = MAX_PARSED
    ) -> T:
        try:
            if len(text) > most:
                raise ValueError(f"more than {most:,} characters")
            return parse(text) if text else default
        except (ValueError, InvalidRequest) as error:
            got = f"got '{shortened(text)}', resulting to {error}"
            self.fault(f"form field '{name}' is invalid ({got})")
            return default

    def switch(self, name: str, default: bool = False) -> bool:
        return self.read(name, boolean, default)

    def json(self, name: str, convert: Callable[[Any], T], most: int = MAX_PARSED) -> T:
        """A field that is left out, or that is at fault, gives what JSON's null converts to."""
        return self.read(name, lambda text: convert(unmarshal(name, text)), convert(None), most)

    def step(self, about: str, model: type[M], **members: object) -> list[M]:
        """That one step, or none if it is not valid. `about` names the fields that it is from."""
        try:
            return [validate(model, members)]
        except InvalidRequest as problem:
            self.refuse(f"{INVALID}{about}: {problem.detail}")
            return []

    def require(self, *names: str) -> None:
        for name in names:
            if not self.text(name):
                self.fault(f"form field '{name}' is required")

    def fault(self, message: str) -> None:
        if message not in self._faults and len(self._faults) < MAX_FAULTS:
            self._faults.append(message)

    def refuse(self, message: str) -> None:
        self._refusals.append(message)

    def check(self) -> None:
        if self._faults:
            raise InvalidRequest(INVALID + "\n".join(self._faults))
        if self._refusals:
            raise InvalidRequest(self._refusals[0])
