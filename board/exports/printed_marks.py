"""Prints the texts of stamps and watermarks with the browser, which can set any script."""

from collections.abc import Mapping, Sequence

from ..jobs.run import Run
from .printer import Printer
from .steps import AnyStep


async def print_marks(
    run: Run, printer: Printer, steps: Sequence[AnyStep], assets: Mapping[str, bytes]
) -> tuple[dict[str, bytes], list[dict[str, object]]]:
    """A PDF for each mark that needs the browser, by its key, and the warnings of those prints."""
    return {}, []
