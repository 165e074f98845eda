"""Names for the files that a job gives back."""

import re
from collections.abc import Iterable

_MAX_STEM_BYTES = 200  # File systems allow 255, and a number and a suffix must still fit.
_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069/\\:*?"<>|]')
_PICTURE_SUFFIX = re.compile(r"(?i)\.(png|jpe?g|webp)$")
_WINDOWS_DEVICES = re.compile(r"(?i)(con|prn|aux|nul|com[0-9]|lpt[0-9])(\.|$)")


def stem_of(name: str) -> str:
    return re.sub(r"(?i)\.(pdf|zip)$", "", name)


def with_suffix(name: str, suffix: str) -> str:
    """`report`, `report.pdf` and `report.zip` all name the same result."""
    if name.lower().endswith((suffix, suffix.replace(".jpeg", ".jpg"))):
        return name
    is_picture = suffix not in (".pdf", ".zip")
    return stem_of(_PICTURE_SUFFIX.sub("", name) if is_picture else name) + suffix


def names_in_zip(names: Iterable[str]) -> list[str]:
    """Names of PDFs that any system can unpack into one folder, without losing any."""
    taken: dict[str, str] = {}
    repeats: dict[str, int] = {}
    for wanted in names:
        stem = _FORBIDDEN.sub("_", stem_of(wanted)).encode(errors="replace")[:_MAX_STEM_BYTES]
        base = stem.decode(errors="ignore").strip(" .") or "document"
        base = f"_{base}" if _WINDOWS_DEVICES.match(base) else base
        name = f"{base}.pdf"
        while name.casefold() in taken:
            count = repeats[base.casefold()] = repeats.get(base.casefold(), 1) + 1
            name = f"{base} ({count}).pdf"
        taken[name.casefold()] = name
    return [*taken.values()]
