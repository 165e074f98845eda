"""One request's fields and files, and all that is found wrong while they are read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ...problems import InvalidRequest
from ...validation import M, validate
from ..steps import AnyStep
from .files import Upload, flat_name
from .known_fields import ASSET_FIELDS, is_default, is_empty, known_fields
from .values import boolean, shortened, unmarshal

T = TypeVar("T")

INVALID = "Invalid form data: "
MAX_PARSED = 2**16  # The most characters of a field that a pattern or the JSON parser reads.
MAX_FAULTS = 50
# To ignore one of these could give a PDF that is open to anyone.
_MAY_ENCRYPT = ("stages", "userPassword", "ownerPassword")


def unsupported(name: str) -> str:
    return f"{name}: Tympan does not support this. Leave it out."


@dataclass(repr=False)
class GotenbergForm:
    """Reading goes on after a mistake, and `check` raises at the end.

    Gotenberg lists every *fault* of a single field, in the order that it reads them. Only if there
    is none does it give a *refusal*, such as that of two fields which exclude each other.

    The form records what has been read. `check` refuses a field that Gotenberg acts on and that
    nobody read. All else that had no effect is in `ignored`, for the reply to name.
    """

    route: str = ""  # The path after /forms/.
    fields: dict[str, list[str]] = field(default_factory=dict)
    files: list[Upload] = field(default_factory=list)
    uploads: dict[str, list[Upload]] = field(default_factory=dict)  # By one of ASSET_FIELDS.
    assets: dict[str, bytes] = field(default_factory=dict)  # Those that steps name, by path.
    archives: list[Upload] = field(default_factory=list)
    downloaded: set[str] = field(default_factory=set)  # Names among `files`.
    stages: list[AnyStep] = field(default_factory=list)  # The steps of the field `stages`.
    _sent_as: dict[str, str] = field(default_factory=dict)
    _read: dict[str, int | None] = field(default_factory=dict)  # How many values; None for all.
    _read_uploads: set[str] = field(default_factory=set)
    _ignored: list[str] = field(default_factory=list)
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
        elif field_name == "archives":
            self.archives.append(upload)
        elif field_name in _MAY_ENCRYPT:
            self.fault(f"form field '{field_name}' must be sent as text, and not as a file")
        else:
            self.files.append(upload)
            if field_name in known_fields(self.route):  # It was meant as that field's text.
                self._ignored.append(field_name)

    def add_download(self, field_name: str, filename: str, content: bytes) -> None:
        self.add_file(field_name, filename, content)
        self.downloaded.add(flat_name(filename))

    def replace(self, name: str, text: str, sent_as: str) -> None:
        """Give a field the value that the client sent under another name or in another form."""
        self.fields[name], self._sent_as[name] = [text], sent_as
        self._read.pop(name, None)

    def sent_as(self, name: str) -> str:
        return self._sent_as.get(name, name)

    def uploaded(self, name: str) -> list[Upload]:
        """The files of one of ASSET_FIELDS."""
        self._read_uploads.add(name)
        return self.uploads.get(name, [])

    def as_asset(self, upload: Upload) -> str:
        """Its path for a step. It lies in a folder of its own, where no file of a page can be."""
        path = f"{len(self.assets) + 1}/{upload.name}"
        self.assets[path] = upload.content
        return path

    def texts(self, name: str) -> list[str]:
        self._read[name] = None
        return self.fields.get(name, [])

    def text(self, name: str) -> str:
        """Of repeated fields the first counts. An empty one is as if it were left out."""
        self._read.setdefault(name, 1)
        return next(iter(self.fields.get(name, ())), "")

    def ignore(self, *names: str) -> None:
        """For fields that the result does not depend on."""
        self._ignored += [self.sent_as(name) for name in names if self.text(name)]

    def ignore_file(self, upload: Upload) -> None:
        self._ignored.append(upload.name)

    def ignore_member(self, name: str, member: str) -> None:
        """For a member of a field's JSON."""
        self._ignored.append(f"{name}.{member}")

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
            self.fault(f"form field '{self.sent_as(name)}' is invalid ({got})")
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
        if unread := self._unread_that_count():
            raise InvalidRequest(unsupported(", ".join(map(self.sent_as, unread))))

    def unread(self) -> list[str]:
        """The fields that have a text or files, and that nobody asked for."""
        texts = (name for name, given in self.fields.items() if not all(map(is_empty, given)))
        return [
            *(name for name in texts if name not in self._read),
            *(name for name in self.uploads if name not in self._read_uploads),
        ]

    def ignored(self) -> list[str]:
        """What had no effect, also a field's second value and a page's file that came twice."""
        repeated = (
            name
            for name, given in self.fields.items()
            if self._read.get(name) and any(text not in ("", given[0]) for text in given)
        )
        last = dict(self.files) if self.route.startswith("chromium/") else {}
        replaced = (name for name, content in self.files if last.get(name, content) != content)
        unread = map(self.sent_as, self.unread())
        return [*dict.fromkeys([*self._ignored, *unread, *repeated, *replaced])]

    def _unread_that_count(self) -> list[str]:
        def counts(name: str) -> bool:
            if name in (*ASSET_FIELDS, "archives"):  # Gotenberg looks for no text in these.
                return name in self.uploads and name not in self._read_uploads
            return not all(is_default(name, text) for text in self.fields[name])

        known = known_fields(self.route)
        return [name for name in self.unread() if name in known and counts(name)]
