"""The task that opens the ZIP files of Gotenberg's field `archives`."""

import posixpath

from ....supervisor.tasks.messages import Payload
from ...problems import InvalidRequest
from ..bundles import Bundle
from .archives import unzip

MAX_RATIO = 100
_FOLDER_SETTINGS = (".DS_Store", "Thumbs.db", "desktop.ini")


def unpack(inputs: Payload) -> Payload:
    """The archives are named by their place in the value `names`, and the entries by their path."""
    entries = Bundle()
    for place, name in enumerate(inputs.values["names"]):
        for path, content in _entries(name, inputs.files[str(place)]).items():
            if posixpath.basename(path) not in _FOLDER_SETTINGS:
                entries.add(path, content)
    return Payload(files=entries.files)


def _entries(name: str, archive: bytes) -> dict[str, bytes]:
    if b"PK\x05\x06" not in archive:  # The record that ends every ZIP.
        raise InvalidRequest(f"'{name}' is not a zip archive")
    try:
        files = unzip(archive).files
    except InvalidRequest as problem:
        raise InvalidRequest(f"'{name}': {problem.detail}") from None
    if sum(map(len, files.values())) > MAX_RATIO * len(archive):
        raise InvalidRequest(f"'{name}' unpacks to more than {MAX_RATIO} times its size")
    return files
