"""What stands in the way of PDF/UA, and what had to be assumed on the way there."""

from collections import defaultdict
from collections.abc import Iterable

_MAX_CAUSES = 50
_MAX_PAGES = 10


class Findings:
    """Pages count from 0. A text has `{pages}` where they are to be named, before any quotation."""

    def __init__(self) -> None:
        self._causes: dict[str, set[int]] = defaultdict(set)
        self._assumptions: dict[tuple[str, str], set[int]] = defaultdict(set)

    def refuse(self, cause: str, page: int | None = None) -> None:
        self._causes[cause].update(() if page is None else [page])

    def assume(
        self, message: str, page: int | None = None, code: str = "structure_assumed"
    ) -> None:
        self._assumptions[code, message].update(() if page is None else [page])

    @property
    def causes(self) -> list[str]:
        return [_worded(*cause) for cause in self._causes.items()][:_MAX_CAUSES]

    @property
    def warnings(self) -> list[tuple[str, str]]:
        return [(code, _worded(text, pages)) for (code, text), pages in self._assumptions.items()]


def quoted(text: str) -> str:
    """A text from the document, made short and fit to show."""
    line = "".join(sign for sign in " ".join(text.split()) if sign.isprintable())
    return f"“{line if len(line) <= 100 else line[:99] + '…'}”"


def _worded(text: str, pages: Iterable[int]) -> str:
    numbers = [str(page + 1) for page in sorted(pages)]
    if len(numbers) > _MAX_PAGES:
        numbers[_MAX_PAGES - 1 :] = [f"{len(numbers) - _MAX_PAGES + 1:,} more"]
    if len(numbers) > 1:
        return text.replace("{pages}", f"pages {', '.join(numbers[:-1])} and {numbers[-1]}", 1)
    return text.replace("{pages}", f"page {numbers[0]}", 1) if numbers else text
