"""Finds the local files that a page refers to, directly or through its styles and scripts.

Only the page's own folder is sent, so that a stranger's page cannot print your other files.
"""

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import tinycss2
import webencodings
from tinycss2.bytes import decode_stylesheet_bytes

from ...supervisor.browser.charsets import declared_charset
from ..exports.bundles import ENTRY, MAX_BYTES, Bundle, clean_path
from .common import read_file

# An address, and the suffix that its use implies: a saved page's stylesheet often has none.
Reference = tuple[str, str | None]

# A script can build any address, but it mostly spells out those of its own files.
_SCRIPT_PATH = re.compile(r"""["'`]([^"'`\s<>]{1,300}\.[A-Za-z0-9]{1,6}(?:\?[^"'`\s]*)?)["'`]""")
# An address may hold commas. It ends at a space, and its descriptors end at a comma.
_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,|[^,]*)")
# Other kinds of <link>, such as "next", would lead through a whole site.
_LOADED_LINKS = {"stylesheet", "preload", "modulepreload", "icon"}
_PICTURES = (".avif", ".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp")
# Any other hidden file, such as .env, is more likely a secret than a part of the page.
_ASSETS = (*_PICTURES, ".css", ".js", ".mjs", ".otf", ".ttf", ".woff", ".woff2")


def gather(page: Path, content: bytes) -> tuple[Bundle, dict[str, str]]:
    """`content` is the HTML of `page`, and becomes the bundle's entry.

    Also gives the paths that lead out of the folder, by the name that the browser will ask for.
    """
    bundle = Bundle({ENTRY: content})
    return bundle, _follow(bundle, page.parent, ENTRY, content, only_assets=False)


def add_hidden_assets(bundle: Bundle, folder: Path, page: str, content: bytes) -> dict[str, str]:
    """To a folder's visible files, add the hidden assets that the page refers to.

    `content` is the page's HTML. Gives the paths that lead out of the folder, as `gather` does.
    """
    return _follow(bundle, folder, page, content, only_assets=True)


def _follow(
    bundle: Bundle, folder: Path, page: str, content: bytes, *, only_assets: bool
) -> dict[str, str]:
    root, outside, seen = folder.resolve(), {}, {page}
    unread = [(page, ".html", content)]
    page_encoding = _encoding_of(content)
    while unread:
        for path, use in _paths_in(*unread.pop(), page_encoding):
            if path.startswith("../"):
                outside[re.sub(r"^(\.\./)+", "", path)] = path
            elif (file := _find(root, path)) and (name := clean_path(path)) not in seen:
                seen.add(name)
                kind = use or posixpath.splitext(name)[1].lower()
                if name not in bundle.files and (kind in _ASSETS or not only_assets):
                    bundle.add(name, read_file(file, MAX_BYTES))
                if name in bundle.files:
                    unread.append((name, kind, bundle.files[name]))
    return outside


def why_withheld(folder: Path, path: str) -> str | None:
    """For a file that the page did not get. None if the folder really has no such file."""
    if not os.path.isfile(folder / path):
        return None
    if not _find(folder.resolve(), path):
        return "It was not sent, because it is a link to a file outside the page's folder."
    if any(part.startswith(".") for part in path.split("/")):
        return (
            "It was not sent, because it is hidden. Of hidden files, only the pictures, styles, "
            "scripts and fonts that the page names are sent."
        )
    return "It was not sent, because the page does not spell out its name. Export the whole folder."


def pictures_in(data: object, folder: Path) -> dict[str, bytes]:
    """The pictures in `folder` that a template's data names, such as a logo or a portrait."""
    root, bundle, values = folder.resolve(), Bundle(), [data]
    while values:
        match values.pop():
            case dict(members):
                values += members.values()
            case list(items):
                values += items
            case str(text) if text.lower().endswith(_PICTURES):
                path = posixpath.normpath(unquote(text)).lstrip("/")
                inside = not path.startswith("../")
                if inside and (file := _find(root, path)) and clean_path(path) not in bundle.files:
                    bundle.add(path, read_file(file, MAX_BYTES))
    return bundle.files


def _find(root: Path, path: str) -> Path | None:
    # Files that came from macOS have their accents apart from their letters.
    for spelling in (path, unicodedata.normalize("NFD", path), unicodedata.normalize("NFC", path)):
        try:
            file = (root / spelling).resolve()
            if file.is_relative_to(root) and file.is_file():
                return file
        except (OSError, ValueError, RuntimeError):  # Any text may be taken for a path.
            continue
    return None


def _encoding_of(page: bytes) -> webencodings.Encoding:
    """The one that the browser will be told."""
    return webencodings.lookup(declared_charset(page)) or webencodings.UTF8


def _paths_in(
    name: str, kind: str, data: bytes, page_encoding: webencodings.Encoding
) -> Iterator[Reference]:
    folders = {posixpath.dirname(name)}
    match kind:
        case ".html" | ".htm" | ".xhtml" | ".svg":
            page = _Page(webencodings.decode(data, _encoding_of(data))[0])
            references = page.references
            folders = {posixpath.join(posixpath.dirname(name), posixpath.dirname(page.base or ""))}
        case ".css":
            text, _ = decode_stylesheet_bytes(data, environment_encoding=page_encoding)
            references = list(_in_css(text))
        case ".js" | ".mjs":
            references = list(_in_script(webencodings.decode(data, page_encoding)[0]))
            folders.add("")  # An import is relative to the script, and a fetch to the page.
        case _:
            return
    for address, use in references:
        try:
            parts = urlsplit(address.strip().replace("\\", "/"))
        except ValueError:
            continue
        if parts.path and not parts.scheme and not parts.netloc:
            for folder in folders:
                path = posixpath.join(folder, unquote(parts.path))
                yield posixpath.normpath(path).lstrip("/"), use


class _Page(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.references: list[Reference] = []
        self.base: str | None = None
        # To a browser `<![` opens a comment, while this parser raises at most that follows it.
        self.feed(text.replace("<![", "<!-["))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value for name, value in reversed(attrs) if value}
        relations = set(given.get("rel", "").lower().split())
        self.references += _in_css(given.get("style", ""))
        if tag in ("a", "area") or (tag == "link" and not relations & _LOADED_LINKS):
            return
        if tag == "base":
            self.base = self.base or given.get("href")
            return
        use = ".js" if tag == "script" else ".css" if "stylesheet" in relations else None
        for name, value in given.items():
            if name.endswith("srcset"):
                self.references += [(address, None) for address in _CANDIDATE.findall(value)]
            elif name.endswith(("src", "href")) or name in ("data", "poster", "background"):
                self.references.append((value, use))
            elif name == "srcdoc":
                self.references += _Page(value).references

    def handle_data(self, data: str) -> None:
        if self.cdata_elem == "style":
            self.references += _in_css(data)
        elif self.cdata_elem == "script":
            self.references += _in_script(data)


def _in_script(text: str) -> Iterator[Reference]:
    return ((address, None) for address in _SCRIPT_PATH.findall(text))


def _in_css(text: str) -> Iterator[Reference]:
    # Every string counts, since @import, url() and image-set() all take them.
    tokens: list[Any] = tinycss2.parse_component_value_list(text)
    while tokens:
        token = tokens.pop()
        if token.type in ("url", "string"):
            yield token.value, None
        tokens += getattr(token, "content", None) or getattr(token, "arguments", None) or []
