"""A request to convert office files, whichever way it came."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

from pydantic import Field, StringConstraints

from ..basics import MIB
from ..exports.bundles import MAX_BYTES, MAX_FILES, MAX_PATH, check_count, clean_path
from ..exports.finisher import check_assets
from ..jobs.idempotency import Keyed
from ..office_formats import OFFICE_SUFFIXES, OTHER_SUFFIXES, suffix_of
from ..problems import InvalidRequest, TooLarge, mistake
from ..validation import Base64, Model
from .options import OfficeOptions

_CHANGES_PAGES = ("landscape", "paper", "watermark", "tiled_watermark")


@dataclass(frozen=True)
class OfficeFile:
    name: str = field(repr=False)  # Its suffix says what the file is.
    content: bytes = field(repr=False)
    charset: str | None = None  # Of a text, if its sender named one.

    @property
    def is_pdf(self) -> bool:
        """Such a file is not converted. It only joins the others."""
        return suffix_of(self.name) == ".pdf"


@dataclass(frozen=True)
class OfficeRequest:
    files: Sequence[OfficeFile]  # In their order. Names may repeat.
    assets: Mapping[str, bytes] = field(repr=False)  # The files that steps name.
    options: OfficeOptions = field(repr=False)
    keeps_suffixes: bool = False  # Whether `a.docx` becomes `a.docx.pdf`, and not `a.pdf`.

    def checked(self) -> "OfficeRequest":
        """With its names in their plain form. Raises what can be said without reading a file."""
        if not self.files:
            raise InvalidRequest("Send at least one office file.")
        check_count(len(self.files) + len(self.assets))
        contents = (*(file.content for file in self.files), *self.assets.values())
        if sum(map(len, contents)) > MAX_BYTES:
            raise TooLarge(f"The files may be {MAX_BYTES // MIB} MiB in all.")
        files = [replace(it, name=clean_path(it.name).rpartition("/")[2]) for it in self.files]
        for file in files:
            if suffix_of(file.name) not in OFFICE_SUFFIXES | OTHER_SUFFIXES:
                rule = "needs the suffix of an office file, such as .docx, .xlsx or .odp"
                raise mistake("files", f"{file.name[:100]} {rule}")
            for option in _CHANGES_PAGES if file.is_pdf else ():
                if getattr(self.options, option):
                    raise mistake(option, f"cannot change {file.name[:100]}, which is a PDF")
        assets = {clean_path(path): data for path, data in self.assets.items()}
        check_assets(self.options.finish, assets)
        for path in sorted(assets.keys() - {p for it in self.options.finish for p in it.assets}):
            raise mistake(
                "assets", f"no step names {path[:100]}, and an office file loads no asset"
            )
        return replace(self, files=files, assets=assets)

    def pdf_name(self, file: OfficeFile) -> str:
        stem = file.name if self.keeps_suffixes else file.name.rpartition(".")[0]
        return f"{stem or 'document'}.pdf"

    def identity(self) -> list[object]:
        """JSON that is equal for equal requests. Only a keyed digest of it is stored. Blocks."""
        files = [[self.pdf_name(it), it.name, it.charset, _digest(it.content)] for it in self.files]
        assets = {path: _digest(data) for path, data in sorted(self.assets.items())}
        return [files, assets, self.options.model_dump(mode="json", exclude_defaults=True)]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class SentOfficeFile(Model):
    name: Annotated[str, StringConstraints(min_length=1, max_length=MAX_PATH)]
    data: Base64


class SentOfficeFiles(Model):
    """Office files, and how to convert them."""

    files: list[SentOfficeFile] = Field(
        min_length=1, max_length=MAX_FILES, description="In their order. A suffix says what each is"
    )
    assets: dict[str, Base64] = Field(
        {}, max_length=MAX_FILES, description="Files that the steps name, in base64, by path"
    )
    options: OfficeOptions = Field(default_factory=OfficeOptions)

    def request(self) -> OfficeRequest:
        files = [OfficeFile(file.name, file.data) for file in self.files]
        return OfficeRequest(files, self.assets, self.options)


class SubmittedOfficeFiles(SentOfficeFiles, Keyed):
    pass
