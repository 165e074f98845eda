"""One comparison, from two sources to four outputs. It touches no file, network or clock."""

import platform
from collections.abc import Callable
from dataclasses import dataclass
from decimal import localcontext

from . import strict
from .matching import match
from .messages import KIB, OUTPUT_LIMITS, SOURCE_LIMITS, Compared, Refused, Request
from .model import ARITHMETIC, Comparison, Invoice, Order
from .outputs import comparison_csv, fingerprint, manifest_json, result_json
from .refusal import Refusal, over_limit, quote, unsupported
from .report import report_md


@dataclass(frozen=True)
class Profile:
    """A way of reading the two sources. All that follows the reading is shared."""

    read_invoice: Callable[[bytes], Invoice]
    read_order: Callable[[bytes], Order]
    warm_up: Callable[[], None]
    versions: dict[str, str]
    max_keys: int


PROFILES = {
    "strict": Profile(
        strict.read_invoice, strict.read_order, strict.warm_up, strict.VERSIONS, max_keys=1000
    ),
}


def warm_up() -> None:
    """Load all that `compare` would load on first use, for a process that will open no file."""
    for profile in PROFILES.values():
        profile.warm_up()


def compare(request: Request, invoice: bytes, order: bytes) -> Compared | Refused:
    """Compare an invoice PDF with an order CSV. Bad input is `Refused`; `MemoryError` is raised."""
    try:
        with localcontext(ARITHMETIC):
            comparison = _read_and_match(request, {"invoice": invoice, "order": order})
            return Compared(comparison.verdict, _write(request, comparison))
    except Refusal as refusal:
        return refusal.refused


def _read_and_match(request: Request, sources: dict[str, bytes]) -> Comparison:
    profile = PROFILES.get(request.profile)
    if profile is None:
        message = f"There is no profile {quote(request.profile)}. Use {' or '.join(PROFILES)}."
        raise Refusal("invalid_request", "unknown_profile", message)
    for name, limit in SOURCE_LIMITS[request.profile].items():
        if len(sources[name]) > limit:
            raise over_limit(
                f"{name}_too_large",
                f"The {name} has {len(sources[name]):,} bytes, and the {request.profile} profile "
                f"takes {limit // KIB:,} KiB. Split it, or save a smaller copy.",
            )
    invoice = profile.read_invoice(sources["invoice"])
    order = profile.read_order(sources["order"])
    rows = match(invoice, order)
    if not rows:
        raise unsupported(
            "no_items", "Neither the invoice nor the order lists an item. Check the two files."
        )
    if len(rows) > profile.max_keys:
        raise over_limit(
            "too_many_skus",
            f"The invoice and the order name {len(rows):,} SKUs between them, and the limit is "
            f"{profile.max_keys:,}. Compare them in parts.",
        )
    fingerprints = {name: fingerprint(data) for name, data in sources.items()}
    return Comparison(request.profile, fingerprints, invoice, order, rows)


def _write(request: Request, comparison: Comparison) -> dict[str, bytes]:
    limits = OUTPUT_LIMITS[request.profile]
    outputs = {
        "result.json": result_json(comparison),
        "report.md": report_md(comparison, limits["report.md"]),
        "comparison.csv": comparison_csv(comparison),
    }
    versions = {"python": platform.python_version(), **PROFILES[request.profile].versions}
    outputs["manifest.json"] = manifest_json(comparison, request.job, versions, outputs)
    for name, data in outputs.items():
        if len(data) > limits[name]:
            raise over_limit(
                "output_too_large",
                f"{name} would pass its limit of {limits[name] // KIB:,} KiB. "
                "Compare the files in parts.",
            )
    return outputs
