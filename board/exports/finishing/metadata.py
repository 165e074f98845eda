"""PLACEHOLDER"""


def load() -> None:
    pass


def write(step, named, batch) -> None:
    raise NotImplementedError


from dataclasses import dataclass


@dataclass(frozen=True)
class Labels:
    pdfa: str | None = None  # Such as 2b or 4.
    pdfua: str | None = None  # Such as 1.
    others: tuple[str, ...] = ()  # Such as PDF/X-4.


def take_labels(pdf) -> Labels:
    return Labels()


def read(pdf) -> dict:
    return {}
