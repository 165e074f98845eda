"""Reads one input of `tympan export`: a page, a folder, an archive, an office file or data."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..client import ExportWarning, Files, Office, Template, Url, Zip
from ..exports.bundles import MARKDOWN_SUFFIXES, MAX_BYTES, Bundle, as_page, is_markdown
from ..exports.sources import Source
from ..office_formats import is_office_file
from ..problems import InvalidRequest
from ..validation import parse_json, validate
from .common import read_file
from .references import add_hidden_assets, gather, pictures_in, why_withheld

if TYPE_CHECKING:
    from .csv_records import Records

# Excel saves "Unicode text" as .txt, with tabs.
TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
DATA_SUFFIXES = (".json", *TABLE_SUFFIXES)


@dataclass(frozen=True)
class Input:
    path: Path
    document: Files | Zip | Template | Office | Url
    # The files that were left out for lying outside the page's folder.
    outside: Mapping[str, str] = field(default_factory=dict)
    records: "Records | None" = None  # Of a CSV file.

    @property
    def is_mail_merge(self) -> bool:
        return isinstance(self.document, Template) and isinstance(self.document.data, list)

    def retold(self, message: str) -> str:
        """The server's message, in the terms of this file."""
        return self.records.by_rows(message) if self.records else message

    def explained(self, warning: ExportWarning) -> str:
        withheld = None
        if warning.code == "asset_missing" and isinstance(self.document, Files):
            withheld = self._as_withheld(warning.url)
        return withheld or self.retold(": ".join(filter(None, (warning.url, warning.message))))

    def _as_withheld(self, path: str) -> str | None:
        """The warning for a file that the server missed because it was not sent."""
        # The browser stops ../ at the top of the document, so its address is not the author's.
        if path in self.outside:
            return f"{self.outside[path]}: Files outside the page's folder are not sent."
        reason = why_withheld(self.path if os.path.isdir(self.path) else self.path.parent, path)
        return reason and f"{path}: {reason}"


def needs_libreoffice(source: Path, template: str | None) -> bool:
    """A CSV file is always a template's data, and a text file is if there is a template."""
    data_suffixes = DATA_SUFFIXES if template else (".csv", ".tsv")
    is_data = source.suffix.lower() in data_suffixes
    return is_office_file(source.name) and not is_data and not os.path.isdir(source)


def prepare(
    source: Path, template: str | None, csv_flags: Mapping[str, Any], extra: Mapping[str, bytes]
) -> Input:
    """`extra` are files to send along with the document's own."""
    suffix = source.suffix.lower()
    if os.path.isdir(source):
        bundle = _whole_folder(source)
        entry = bundle.find_page()
        page = _as_html(Path(entry), bundle.files[entry])
        outside = add_hidden_assets(bundle, source, entry, page)
    elif suffix == ".zip":
        archive = read_file(source, 2 * MAX_BYTES)
        if not extra:
            return Input(source, Zip(archive))
        from ..exports.conversion.archives import unzip

        bundle, outside = unzip(archive), {}
    elif template and suffix in DATA_SUFFIXES:
        return _of_data(source, template, csv_flags, extra)
    elif suffix in (".json", ".csv", ".tsv"):
        example = "cv" if suffix == ".json" else "invoice"
        raise InvalidRequest(f"Say which template this data is for, such as --template {example}.")
    elif suffix not in (".html", ".htm", ".xhtml", *MARKDOWN_SUFFIXES) and os.path.isfile(source):
        raise InvalidRequest(
            "An input is an .html, .md, .json, .csv or .zip file, an office file such as a .docx, "
            "a folder, or an address that begins with http:// or https://."
        )
    else:
        bundle, outside = gather(source, _as_html(source, read_file(source, MAX_BYTES)))
    return Input(source, Files(Bundle(bundle.files, extra).files), outside)


def _of_data(
    source: Path, template: str, csv_flags: Mapping[str, Any], extra: Mapping[str, bytes]
) -> Input:
    content, records = read_file(source, MAX_BYTES), None
    if source.suffix.lower() in TABLE_SUFFIXES:
        from .csv_records import CsvChoices, Records  # With the reader of orders, it loads slowly.

        records = Records(content, template, CsvChoices(**csv_flags))
    data = records.data if records else parse_json(content)
    validate(Source, {"template": template, "data": data})
    assets = Bundle(pictures_in(data, source.parent), extra).files
    return Input(source, Template(template, data, assets=assets), records=records)


def _as_html(page: Path, content: bytes) -> bytes:
    """Markdown is converted here, to see which files it refers to."""
    if not is_markdown(page.name):
        return content
    from ..exports.conversion.markdown import decode_markdown, markdown_page

    name = os.fsencode(page.stem).decode(errors="replace")
    return as_page(markdown_page(decode_markdown(content), name))


def _whole_folder(folder: Path) -> Bundle:
    """Without its hidden files."""
    root, bundle = folder.resolve(), Bundle()
    for parent, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (Path(parent, name) for name in names if not name.startswith(".")):
            if os.path.isfile(path) and path.resolve().is_relative_to(root):
                name = os.fsencode(path.relative_to(root)).decode(errors="replace")
                bundle.add(name, read_file(path, MAX_BYTES))
    return bundle
