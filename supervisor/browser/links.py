"""Taking the made-up origin out of a finished PDF's links and title.

Changing the links in the page instead would change how they look. Chromium writes these strings
uncompressed, and each is replaced by one of the same length, so no offset in the file moves.
"""

import posixpath
import re

_STRING = rb"((?:[^()\\]|\\.)*)\)"


def without_origin(pdf: bytes, entry_url: str) -> bytes:
    """Links become relative to the entry's folder, and an untitled page is named for its file."""
    _, _, host, entry = entry_url.encode().split(b"/", 3)
    folder = b"/" + posixpath.dirname(entry)

    def relative(match: re.Match[bytes]) -> bytes:
        key, address = match.groups()
        path, *rest = re.split(rb"([?#])", address, maxsplit=1)
        near = posixpath.relpath(b"/" + path, folder) + (b"/" if path.endswith(b"/") else b"")
        forms = (b"/%b (%b)" % (key, b"".join([form, *rest])) for form in (near, b"/" + path))
        return next(form for form in forms if len(form) <= len(match[0])).ljust(len(match[0]))

    return re.sub(rb"/(URI|Title) \((?:http://)?%b/%b" % (re.escape(host), _STRING), relative, pdf)
