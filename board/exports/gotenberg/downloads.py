"""The field `downloadFrom`: files that the server fetches, in place of an upload."""

from dataclasses import dataclass
from typing import Any

from ...problems import InvalidRequest
from .form import GotenbergForm
from .known_fields import is_empty
from .values import is_header, list_of, object_of, shortened, unmarshal

FIELD = "downloadFrom"
MAX_DOWNLOADS = 1000
MAX_CHARACTERS = 2**20  # Signed addresses are long.
MAX_HEADERS = 64

_FIELDS = {"embedded": "embeds", "watermark": "watermark", "stamp": "stamp"}
# These say how a request travels, which is not for the caller to choose.
_OUR_HEADERS = ("host", "connection", "content-length", "transfer-encoding", "accept-encoding")


@dataclass(frozen=True, repr=False)
class Download:
    url: str
    headers: dict[str, str]  # By their names in lower case.
    field: str  # The one that the file counts as uploaded in.


def wanted_downloads(form: GotenbergForm) -> list[Download]:
    if is_empty(text := form.text(FIELD)):
        return []
    try:
        if len(text) > MAX_CHARACTERS:
            raise ValueError(f"more than {MAX_CHARACTERS:,} characters")
        entries = list_of(dict, unmarshal(FIELD, text), "objects, each with a url")
        if len(entries) > MAX_DOWNLOADS:
            raise ValueError(f"too many entries, the maximum is {MAX_DOWNLOADS}")
    except ValueError as error:
        fault = str(error).removeprefix(f"unmarshal {FIELD}: ")
        raise InvalidRequest(f"Invalid '{FIELD}' form field value: {fault}") from None
    downloads = []
    for index, entry in enumerate(entries):
        try:
            downloads.append(_download(form, entry))
        except ValueError as error:
            raise InvalidRequest(f"Invalid '{FIELD}' form field entry {index}: {error}") from None
    return downloads


def _download(form: GotenbergForm, entry: dict[str, Any]) -> Download:
    """As in Go, the names of members may be in any case."""
    members = {name.lower(): value for name, value in entry.items() if value is not None}
    url, field = members.pop("url", ""), members.pop("field", "")
    is_embedded = members.pop("embedded", False)
    if not isinstance(url, str) or not url.strip():
        raise ValueError("URL must be set")
    if not (isinstance(is_embedded, bool) and isinstance(field, str)):
        raise ValueError("embedded must be true or false, and field a string")
    headers = _headers(form, members.pop("extrahttpheaders", None))
    bucket = "embeds" if is_embedded else _FIELDS.get(field, "files")
    if field and _FIELDS.get(field) != bucket:
        form.ignore_member(FIELD, "field")
    for name in members:
        form.ignore_member(FIELD, name)
    return Download(url.strip(), headers, bucket)


def _headers(form: GotenbergForm, given: object) -> dict[str, str]:
    headers = {}
    if len(sent := object_of(str, given, "strings in extraHttpHeaders")) > MAX_HEADERS:
        raise ValueError(f"extraHttpHeaders may have {MAX_HEADERS} headers at most")
    for name, value in sent.items():
        if not is_header(name, value):
            raise ValueError(f"invalid header '{shortened(name)}' in extraHttpHeaders")
        if name.lower() in _OUR_HEADERS:
            form.ignore_member(f"{FIELD}.extraHttpHeaders", name)
        else:
            headers[name.lower()] = value.strip()
    return headers
