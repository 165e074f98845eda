"""What the server asks of the recognition task, and the limits that it works under.

The server imports this module, so it must not lead to any reader of documents.
"""

from importlib.util import find_spec

from ..children import is_frozen
from ..parser.messages import Ocr
from ..tasks.messages import KIB, MIB, Task

MOST_PAGES = 10
MOST_PIXELS = 64_000_000  # Of one picture. An A4 page at 600 dpi has 35 million.
LONGEST_PAGE_SIDE = 10_000  # Points. Some programs make a point of each pixel of a photo.
# After this long the task gives up by itself, so that it can still say why.
WORKING_SECONDS = 50

WORDS_BYTES = 2 * MIB
PREVIEW_BYTES = 3 * MIB  # All pages together.

RECOGNISE = Task(
    f"{__package__}.task",
    "run",
    memory_mb=1536,
    cpu_seconds=55,
    reply_bytes=WORDS_BYTES + PREVIEW_BYTES + 32 * KIB,
    alarm_seconds=55,
)

_LIBRARIES = ("rapidocr", "onnxruntime", "cv2", "numpy", "PIL")


def is_installed() -> bool:
    """Whether the `ocr` extra is there. The one-file binary never has it."""
    return not is_frozen() and all(find_spec(name) for name in _LIBRARIES)


def availability(setting: Ocr) -> Ocr:
    """What a reader is told, on a server that has this setting."""
    return "not_installed" if setting == "on" and not is_installed() else setting
