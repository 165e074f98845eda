"""Finds the local files that a page refers to, directly or through its styles and scripts.

Only the page's own folder is looked in. What lies outside it is left for the print to warn of.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import tinycss2

from ..exports.bundles import ENTRY, MAX_BYTES, Bundle, clean_path
from .common import read_file

# A script can build any address, but it mostly spells out those of its own files.
_SCRIPT_PATH = re.compile(r"""["'`]([^"'`\s<>]{1,300}\.[A-Za-z0-9]{1,6}(?:\?[^"'`\s]*)?)["'`]""")


def gather(page: Path, content: bytes) -> Bundle:
    """`content` is the HTML of `page`, and becomes the bundle's entry."""
    root, bundle = page.parent.resolve(), Bundle()
    bundle.add(ENTRY, content)
    unread = [ENTRY]
    while unread:
        name = unread.pop()
        for path in _paths_in(name, bundle.files[name]):
            if _is_inside(root, path) and clean_path(path) not in bundle.files:
                bundle.add(path, read_file(root / path, MAX_BYTES))
                unread.append(clean_path(path))
    return bundle


def _is_inside(root: Path, path: str) -> bool:
    try:
        file = (root / path).resolve()
        return not path.startswith("../") and file.is_relative_to(root) and file.is_file()
    except (OSError, ValueError):
        return False


def _paths_in(name: str, data: bytes) -> Iterator[str]:
    folders = {posixpath.dirname(name)}
    addresses: Iterable[str]
    match posixpath.splitext(name)[1].lower():
        case ".html" | ".htm" | ".xhtml" | ".svg":
            page = _Page()
            page.feed(data.decode(errors="replace"))
            addresses = page.addresses
            folders = {posixpath.join(posixpath.dirname(name), posixpath.dirname(page.base))}
        case ".css":
            addresses = _in_css(data.decode(errors="replace"))
        case ".js" | ".mjs":
            addresses = _SCRIPT_PATH.findall(data.decode(errors="replace"))
            folders.add("")  # An import is relative to the script, and a fetch to the page.
        case _:
            return
    for address in addresses:
        try:
            parts = urlsplit(address.strip().replace("\\", "/"))
        except ValueError:
            continue
        if parts.path and not parts.scheme and not parts.netloc:
            for folder in folders:
                yield posixpath.normpath(posixpath.join(folder, unquote(parts.path))).lstrip("/")


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.addresses: list[str] = []
        self.base = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if not value or (tag in ("a", "area") and name != "style"):  # A link is not a part.
                continue
            if tag == "base" and name == "href":
                self.base = value
            elif name.endswith("srcset"):
                self.addresses += [each.split()[0] for each in value.split(",") if each.strip()]
            elif name.endswith(("src", "href")) or name in ("data", "poster", "background"):
                self.addresses.append(value)
            elif name == "style":
                self.addresses += _in_css(value)

    def handle_data(self, data: str) -> None:
        if self.cdata_elem == "style":
            self.addresses += _in_css(data)
        elif self.cdata_elem == "script":
            self.addresses += _SCRIPT_PATH.findall(data)


def _in_css(text: str) -> Iterator[str]:
    # Every string counts, since @import, url() and image-set() all take them.
    tokens: list[Any] = tinycss2.parse_component_value_list(text)
    while tokens:
        token = tokens.pop()
        if token.type in ("url", "string"):
            yield token.value
        tokens += getattr(token, "content", None) or getattr(token, "arguments", None) or []
