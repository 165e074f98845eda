"""Scrolls an Excel workbook back to A1 before LibreOffice sees it.

With `SinglePageSheets`, LibreOffice draws each sheet from the cell to which the workbook was
scrolled when it was saved, and leaves out what is before it. Its API cannot change that.
"""

import io
import re
import zipfile
import zlib
from contextlib import suppress

# What reading a damaged ZIP can raise.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, RuntimeError, ValueError, EOFError, OSError)
_POSITION = re.compile(rb"(<(?:\w+:)?(?:sheetView|pane)\s[^<>]*?)\btopLeftCell=[\"']\w*[\"']")


def scrolled_to_start(content: bytes) -> bytes:
    """Any other kind of file is given back as it is."""
    with suppress(*ZIP_ERRORS), zipfile.ZipFile(io.BytesIO(content)) as source:
        if any(name.startswith("xl/") for name in source.namelist()):
            buffer = io.BytesIO()
            with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
                for name in source.namelist():
                    part = source.read(name)
                    copy.writestr(name, _POSITION.sub(rb"\1", part) if ".xml" in name else part)
            return buffer.getvalue()
    return content
