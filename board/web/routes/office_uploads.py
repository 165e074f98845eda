"""Office files that are posted as an export, in a form or as the whole body."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import trio
from quart import request

from ...exports.bundles import MAX_BYTES, is_markdown
from ...exports.content import codec_of
from ...office.options import OfficeOptions, without_page_options
from ...office.requests import OfficeFile, OfficeRequest
from ...office_formats import OFFICE_MEDIA_TYPES, is_office_file, suffix_of
from ...problems import InvalidRequest, mistake
from ...validation import validate
from ..requests import body, query

ASSETS_FIELD = "assets"


class FormFile(NamedTuple):
    field: str
    name: str
    content: bytes


def are_office_files(files: Sequence[FormFile], fields: Mapping[str, str]) -> bool:
    """Beside a page, an office file is one of its assets. A page that is for a step is no page."""
    if "entry" in fields:
        return False
    names = [file.name for file in files if file.field != ASSETS_FIELD or "finish" not in fields]
    has_page = any(is_markdown(name) or suffix_of(name) in (".html", ".htm") for name in names)
    return not has_page and any(map(is_office_file, names))


async def office_form(files: Sequence[FormFile], fields: Mapping[str, str]) -> OfficeRequest:
    assets: dict[str, bytes] = {}
    for file in (file for file in files if file.field == ASSETS_FIELD):
        if file.name in assets:
            raise InvalidRequest(f"There are two assets named {file.name[:200]}.")
        assets[file.name] = file.content
    documents = [OfficeFile(it.name, it.content) for it in files if it.field != ASSETS_FIELD]
    return OfficeRequest(documents, assets, await _options(fields))


async def office_body() -> OfficeRequest:
    options, charset = await _options(query()), request.mimetype_params.get("charset")
    name, codec = f"document{OFFICE_MEDIA_TYPES[request.mimetype]}", charset and codec_of(charset)
    content = await body(MAX_BYTES).read_all()
    return OfficeRequest([OfficeFile(name, content, codec or None)], {}, options)


async def _options(given: Mapping[str, str]) -> OfficeOptions:
    if "password" in query():
        raise mistake("password", "send it as a field of a form, since proxies log a query")
    return await trio.to_thread.run_sync(validate, OfficeOptions, without_page_options(given))
