"""Takes the made-up origin out of a finished PDF's links and title.

Changing the links in the page instead would change how they look. Chromium writes these strings
uncompressed, and each is replaced by one of the same length, so no offset in the file moves.
"""

import posixpath
import re

import trio

_SEARCHED_AT_ONCE = 2**17
# The rest of a PDF string: a path, and then any query or fragment.
_ADDRESS = re.compile(rb"((?:[^()\\?#]++|\\.)*+)((?:[^()\\]++|\\.)*+)\)")
_MAX_ADDRESS_BYTES = 2**22  # Chromium's longest address, with every character escaped.


async def remove_origin(pdf: memoryview, entry_url: str) -> None:
    """Links become relative to the entry's folder, and an untitled page is named for its file."""
    _, _, host, entry = entry_url.encode().split(b"/", 3)
    opening = re.compile(rb"(/URI \(|/Title \()(?:http://)?%b/" % re.escape(host))
    overlap = len(b"/Title (http://%b/" % host)
    for start in range(0, len(pdf), _SEARCHED_AT_ONCE):
        for found in list(opening.finditer(pdf, start, start + _SEARCHED_AT_ONCE + overlap)):
            if address := _ADDRESS.match(pdf, found.end(), found.end() + _MAX_ADDRESS_BYTES):
                path, suffix = address.groups()
                room = address.end() - found.end(1)
                text = _relative(path, entry) + suffix + b")"
                if len(text) > room:
                    text = b"/" + address[0]
                pdf[found.end(1) : address.end()] = text.ljust(room)
        await trio.lowlevel.checkpoint()


def _relative(path: bytes, entry: bytes) -> bytes:
    """The way from the entry's folder to `path`. Chromium has already resolved its dots."""
    shared = entry.rfind(b"/", 0, len(posixpath.commonprefix([path, entry]))) + 1
    way = b"../" * entry.count(b"/", shared) + path[shared:]
    return way if way and not way.startswith(b"/") else b"./" + way
