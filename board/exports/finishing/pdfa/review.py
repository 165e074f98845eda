"""What is found and changed while one PDF is held against PDF/A."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import partial
from typing import Any

import pikepdf
from pikepdf import Dictionary, Object

from ...steps.standards import PdfALevel
from ..page_content import member

ONLY_LATER_LEVELS = ", which PDF/A-1b forbids and 2b allows"
_LISTED_PAGES = 5


class Review:
    """Repairs go through it, so that a PDF that cannot be repaired in full is left as it was."""

    def __init__(self, pdf: pikepdf.Pdf, level: PdfALevel) -> None:
        self.pdf, self.level, self.is_part_1 = pdf, level, level == "1b"
        self.page: int | None = None  # The number of the page in hand.
        self.faults: dict[str, set[int]] = {}  # The pages of each cause.
        self.font_causes: set[str] = set()
        self.losses: set[str] = set()  # What a repair has taken away, for a warning.
        self.device_spaces: set[str] = set()  # Such as /DeviceRGB.
        self.has_cmyk_profile = False
        self.overprints = self.overprints_some_inks = False
        self.spot_colours: dict[bytes, object] = {}
        self.attached: list[Object] = []
        self._reversals: list[Callable[[], None]] = []

    def fault(self, cause: str) -> None:
        """`cause` is a clause, such as "the font Arial is not embedded"."""
        self.faults.setdefault(cause, set()).update([self.page] if self.page else [])

    def font_fault(self, cause: str) -> None:
        self.font_causes.add(cause)
        self.fault(cause)

    def put(self, holder: Object, key: str | int, value: object) -> None:
        """Set a member of a dictionary or an array. None removes it from a dictionary."""
        before = holder[key] if isinstance(key, int) else holder.get(key)
        _put(holder, key, value)
        self._reversals.append(partial(_put, holder, key, before))

    def remove(self, holder: Object, *keys: str, loss: str | None = None) -> None:
        for key in keys:
            if key in holder:
                self.put(holder, key, None)
                self.losses.update([loss] if loss else [])

    def write(self, stream: Object, content: bytes) -> None:
        filters: dict[str, Any] = {
            "filter": stream.get("/Filter"),
            "decode_parms": stream.get("/DecodeParms"),
        }
        raw = stream.read_raw_bytes()
        self._reversals.append(lambda: stream.write(raw, **filters, type_check=False))
        stream.write(content)

    def undo(self) -> None:
        while self._reversals:
            self._reversals.pop()()


def _put(holder: Any, key: str | int, value: object) -> None:
    if value is not None or isinstance(key, int):
        holder[key] = value
    elif key in holder:
        del holder[key]


def describe_faults(faults: Mapping[str, Iterable[int]]) -> list[str]:
    """A sentence for each cause, which names its pages."""
    return [
        f"On {_pages(sorted(pages))}, {cause}." if pages else f"{cause[0].upper()}{cause[1:]}."
        for cause, pages in faults.items()
    ]


def _pages(numbers: Sequence[int]) -> str:
    named = [str(number) for number in numbers[:_LISTED_PAGES]]
    if len(numbers) > _LISTED_PAGES:
        named.append(f"{len(numbers) - _LISTED_PAGES:,} more")
    return f"pages {', '.join(named[:-1])} and {named[-1]}" if named[1:] else f"page {named[0]}"


def dictionary_in(holder: object, key: str) -> Object:
    """An empty one, which is not in the PDF, if the member is missing or something else."""
    return value if isinstance(value := member(holder, key), Dictionary) else Dictionary()


def number(value: object, default: float = 0) -> float:
    return float(value) if isinstance(value, int | Decimal) else default
