"""The steps of `finish`, as a request gives them. They are checked here, before any work.

The package `finishing` carries them out, in a task.
"""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from ...problems import InvalidRequest
from ...validation import parse_json
from .contents import Attach, Bookmarks, Describe, Encrypt, Flatten, Shrink
from .marks import Stamp, Watermark
from .metadata import Metadata
from .pages import Merge, Rotate, Select, Split
from .standards import FacturX, PdfA, PdfUA

MAX_STEPS = 100
MAX_JSON_CHARACTERS = 2**18

AnyStep = (
    Merge
    | Split
    | Select
    | Rotate
    | Stamp
    | Watermark
    | Metadata
    | Bookmarks
    | Attach
    | Flatten
    | Shrink
    | PdfA
    | PdfUA
    | FacturX
    | Encrypt
    | Describe
)


def _from_text(steps: object) -> object:
    """A query or a form gives the list as the text of its JSON."""
    if isinstance(steps, str):
        if len(steps) > MAX_JSON_CHARACTERS:
            raise ValueError(f"may have {MAX_JSON_CHARACTERS:,} characters at most")
        try:
            steps = parse_json(steps)
        except InvalidRequest as problem:
            raise ValueError(problem.detail) from None
    if isinstance(steps, list) and len(steps) > MAX_STEPS:  # Before each becomes a fault.
        raise ValueError(f"may have {MAX_STEPS} steps at most")
    return steps


def _possible(steps: tuple[AnyStep, ...]) -> tuple[AnyStep, ...]:
    check_order(steps)
    return steps


NamedStep = Annotated[AnyStep, Field(discriminator="op")]
Steps = Annotated[tuple[NamedStep, ...], BeforeValidator(_from_text), AfterValidator(_possible)]


def check_order(steps: tuple[AnyStep, ...]) -> None:
    """Raises `ValueError` if no PDF could come out of these steps as they ask."""
    ops = [step.op for step in steps]
    levels = {step.level for step in steps if isinstance(step, PdfA)}
    if "factur_x" in ops:
        if levels - {"3b"}:
            raise ValueError("a Factur-X invoice is a PDF/A-3b, and cannot be another PDF/A")
        if {"split", "merge"} & {*ops[ops.index("factur_x") :]}:
            raise ValueError("a Factur-X invoice is one file, so split and merge must come first")
        if ops.count("factur_x") > 1:
            raise ValueError("a Factur-X invoice carries one XML")
        levels = {"3b"}
    if len(levels) > 1:
        raise ValueError(f"a file cannot be both PDF/A-{' and PDF/A-'.join(sorted(levels))}")
    if levels and "encrypt" in ops:
        raise ValueError("a PDF/A cannot be encrypted: leave out one of the two")
    if levels - {"3b"} and "attach" in ops:
        raise ValueError(f"a PDF/A-{min(levels)} cannot carry attachments: use 3b")
    if "encrypt" in ops[:-1]:
        raise ValueError("encrypt must be the last step, as an encrypted PDF cannot be changed")
    if "describe" in ops[:-1]:
        raise ValueError("describe must be the last step, as it gives JSON and no PDF")


def with_standards(
    steps: tuple[AnyStep, ...], *standards: PdfA | PdfUA | FacturX
) -> tuple[AnyStep, ...]:
    """The steps with these added, as late as they can come."""
    end = len(steps) - bool(steps and isinstance(steps[-1], Encrypt | Describe))
    return (*steps[:end], *standards, *steps[end:])
