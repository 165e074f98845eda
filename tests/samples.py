"""Finds the real-looking documents that the tests print and read.

The project's own are in `tests/documents`, and are always used. Other people's may not be copied
into the repository, so they are used as well only where a folder of them lies beside the checkout.
"""

import shutil
import sys
from pathlib import Path

import reportlab

OWN = Path(__file__).with_name("documents")
SHARED = Path(__file__).parents[2] / "shared" / "data"
# Chart.js and Paged.js, which scripts/test and scripts/bench fetch.
LIBRARIES = Path(sys.prefix) / "page-libraries"
FONT = Path(reportlab.__file__).parent / "fonts" / "Vera.ttf"
FONT_NAME = "BitstreamVera"


def collections_with(kind):
    """The names of the collections that have a folder of that kind: "own", and perhaps "shared"."""
    return ["own", "shared"] if (SHARED / kind).is_dir() else ["own"]


def folder_of(collection, kind):
    return {"own": OWN, "shared": SHARED}[collection] / kind


def files(kind, pattern):
    """The matching files of every collection."""
    folders = [folder_of(collection, kind) for collection in collections_with(kind)]
    return [path for folder in folders for path in sorted(folder.rglob(pattern))]


def pages_of(collection, scratch):
    """A folder of whole HTML documents. Ours lack their font, so they get it in a copy."""
    if collection != "own":
        return folder_of(collection, "pages")
    copy = shutil.copytree(OWN / "pages", scratch / "pages")
    shutil.copy(FONT, copy / "report" / "face.ttf")
    return copy
