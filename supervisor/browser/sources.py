"""Those of a page's assets that our own scripts must read once it has loaded.

Nothing is interpreted here. A file is kept if it holds some telltale bytes, and the browser decides
whether it really needs any work.
"""

import re
import secrets

_HEAD_BYTES = 2**16
_MAX_CSS_BYTES = 2**22  # in all, since they go to the browser in one message
_MAX_FILES = 1000
_MAX_URL_CHARS = 4096
# WebP, AVIF, and a JPEG with the tag that turns it, in either byte order.
_PHOTO = re.compile(
    rb"""RIFF....WEBP | ....ftypavif
       | \xff\xd8.*?(?: \x01\x12\0\x03\0\0\0\x01\0[\x02-\x08]
                      | \x12\x01\x03\0\x01\0\0\0[\x02-\x08]\0)""",
    re.DOTALL | re.VERBOSE,
)
_CSS_MARKS = (b"target-", b"leader(", b"@page")


class Sources:
    def __init__(self, origin: str | None) -> None:
        """Without an origin of ours, there is no safe place for copies."""
        self.stylesheets: dict[str, str] = {}  # their text, by address
        self.photos: dict[str, str] = {}  # by address, that of a copy
        # A copy is at the page's own origin, where even another host's file can be read. So its
        # address is one that the page cannot guess.
        self.copies: dict[str, bytes] = {}
        self._folder = origin and f"{origin}/{secrets.token_hex(16)}"
        self._css_room = _MAX_CSS_BYTES

    def note(self, url: str, use: str, body: bytes) -> None:
        if len(url) > _MAX_URL_CHARS or len(self.stylesheets) + len(self.photos) >= _MAX_FILES:
            return
        if use == "Stylesheet" and len(body) <= self._css_room and url not in self.stylesheets:
            if any(mark in body for mark in _CSS_MARKS):
                self.stylesheets[url] = body.decode("utf-8-sig", "replace")
                self._css_room -= len(body)
        elif use == "Image" and self._folder and url not in self.photos:
            if not _PHOTO.match(body, 0, _HEAD_BYTES):
                return
            self.photos[url] = f"{self._folder}/{len(self.copies)}"
            self.copies[self.photos[url]] = body
