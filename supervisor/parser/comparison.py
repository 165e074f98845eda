"""One comparison, from two sources to its outputs. It touches no file or network."""

import platform
import time
from collections.abc import Mapping
from decimal import DecimalException, localcontext

from ..tasks.messages import Payload
from .auto.forms import ScanFound
from .fitting import fitted_outputs, fitted_refusal, room_left
from .messages import (
    KIB,
    SOURCE_LIMITS,
    Compared,
    NeedsRecognition,
    Refused,
    Request,
    particulars_of,
)
from .model import ARITHMETIC, Comparison, Invoice, Order, PageCite
from .outputs import fingerprint, manifest_json
from .profiles import PROFILES, Profile
from .refusal import Refusal, over_limit, quote, unsupported
from .result import about_invoice

# Drawing takes up to two more of the child's ten seconds, and must not cost it the result.
PREVIEWS_BEGIN_BY_CPU_SECONDS = 7


def warm_up(_setup: Payload | None = None) -> None:
    """Load all that `compare` would load on first use, for a process that will open no file."""
    for profile in PROFILES.values():
        for load in profile.warm_ups:
            load()


def run(inputs: Payload) -> Payload | Refused:
    """`compare` as a task."""
    files = dict(inputs.files)
    reply = compare(Request(**inputs.values), files.pop("invoice"), files.pop("order"), files)
    return reply if isinstance(reply, Refused) else reply.as_payload()


def compare(
    request: Request, invoice: bytes, order: bytes, prepared: Mapping[str, bytes] | None = None
) -> Compared | Refused | NeedsRecognition:
    """Compare an invoice with an order. Bad input is `Refused`; `MemoryError` is raised.

    `prepared` holds what other tasks have made of a workbook or a scan.
    """
    try:
        with localcontext(ARITHMETIC):
            return _compare(request, {"invoice": invoice, "order": order}, prepared or {})
    except ScanFound as scan:
        return NeedsRecognition(scan.data)
    except Refusal as refusal:
        return fitted_refusal(refusal.refused)
    except DecimalException:
        return over_limit(
            "too_many_digits",
            f"A sum or product of these figures needs more than {ARITHMETIC.prec} digits, and "
            "would have to be rounded. Check both files for a very large or very long number.",
        ).refused


def _compare(
    request: Request, sources: dict[str, bytes], prepared: Mapping[str, bytes]
) -> Compared:
    previews_begin_by = time.process_time() + PREVIEWS_BEGIN_BY_CPU_SECONDS
    profile = _admit(request, sources)
    invoice, order, draw = profile.read(request, {**prepared, **sources})
    comparison = _join(request, profile, invoice, order, sources)
    outputs = fitted_outputs(comparison)
    previews = {}
    if request.previews and draw and time.process_time() < previews_begin_by:
        previews = draw(_most_wanted_first(comparison), room_left(request.profile, outputs))
    versions = {"python": platform.python_version(), **profile.versions}
    manifest = manifest_json(comparison, request.job, versions, outputs | previews)
    outputs = {**outputs, "manifest.json": manifest, **previews}
    return Compared(comparison.verdict, outputs, particulars_of(about_invoice(invoice)))


def _admit(request: Request, sources: dict[str, bytes]) -> Profile:
    profile = PROFILES.get(request.profile)
    if profile is None:
        message = f"There is no profile {quote(request.profile)}. Use {' or '.join(PROFILES)}."
        raise Refusal("invalid_request", "unknown_profile", message)
    if request.profile == "strict" and (request.columns or request.same_items):
        raise Refusal(
            "invalid_request",
            "needs_auto_profile",
            "The strict profile has fixed columns and matches by SKU alone. Use the auto profile "
            "to name columns or to confirm that two items are the same.",
        )
    if request.profile == "strict" and request.invoice_number:
        message = "The strict profile reads no invoice's number. Use the auto profile to pick one."
        raise Refusal("invalid_request", "needs_auto_profile", message)
    for name, limit in SOURCE_LIMITS[request.profile].items():
        if len(sources[name]) > limit:
            raise over_limit(
                f"{name}_too_large",
                f"The {name} has {len(sources[name]):,} bytes, and the {request.profile} profile "
                f"takes {limit // KIB:,} KiB. Split it, or save a smaller copy.",
            )
    return profile


def _join(
    request: Request, profile: Profile, invoice: Invoice, order: Order, sources: dict[str, bytes]
) -> Comparison:
    joined = profile.join(invoice, order, request.same_items)
    rows = joined.rows
    if not rows:
        message = "Neither the invoice nor the order lists an item. Check the two files."
        raise unsupported("no_items", message)
    if len(rows) > profile.max_keys:
        raise over_limit(
            "too_many_skus",
            f"The invoice and the order name {len(rows):,} SKUs between them, and the limit is "
            f"{profile.max_keys:,}. Compare them in parts.",
        )
    fingerprints = {name: fingerprint(data) for name, data in sources.items()}
    return Comparison(request.profile, fingerprints, invoice, order, *joined)


def _most_wanted_first(comparison: Comparison) -> list[int]:
    """Pages with a discrepancy, then those with any other cite, then the rest."""
    invoice = comparison.invoice
    cites = [cite for row in comparison.discrepancies if row.invoice for cite in row.invoice.cites]
    cites += [each.cite for each in invoice.charges + invoice.discounts]
    cites += [line.cite for line in invoice.lines]
    cited = [cite.page for cite in cites if isinstance(cite, PageCite) and cite.page]
    return list(dict.fromkeys([*cited, *range(1, len(invoice.page_sizes) + 1)]))
