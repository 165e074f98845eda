"""The outputs of a comparison, and a refusal's rows, within the bytes that they may take."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .messages import KIB, MIB, OUTPUT_LIMITS, TOTAL_OUTPUT_LIMIT, Refused
from .model import Comparison, Row
from .outputs import comparison_csv
from .refusal import over_limit
from .report import report_md
from .result import result_json
from .wording import shorten

# Text gives way in these steps, in bytes. No figure, row or cite ever does.
TEXT_LENGTHS = (1000, 300, 120, 48)
UNPROVEN_LIMIT = 3 * MIB // 4  # For each list. Both must fit a refusal's limit on the wire.


def room_left(profile: str, outputs: dict[str, bytes]) -> int:
    """The bytes that may still be added, with the manifest yet to come."""
    taken = sum(map(len, outputs.values())) + OUTPUT_LIMITS[profile]["manifest.json"]
    return TOTAL_OUTPUT_LIMIT - taken


def fitted_outputs(comparison: Comparison) -> dict[str, bytes]:
    """All outputs but the manifest and the previews."""
    limits = OUTPUT_LIMITS[comparison.profile]
    report = report_md(comparison, limits["report.md"])
    for version in _ever_shorter(comparison, limits["result.json"]):
        outputs = {"result.json": result_json(version), "report.md": report}
        if len(outputs["result.json"]) <= limits["result.json"]:
            outputs["comparison.csv"] = comparison_csv(version)
        too_large = [name for name, data in outputs.items() if len(data) > limits[name]]
        if not too_large and room_left(comparison.profile, outputs) >= 0:
            return outputs
    name = too_large[0] if too_large else "The result"
    limit = limits.get(name, TOTAL_OUTPUT_LIMIT)
    raise over_limit(
        "output_too_large",
        f"{name} would pass its limit of {limit // KIB:,} KiB. Compare the files in parts.",
    )


def fitted_refusal(refused: Refused) -> Refused:
    """A list that is too long is cut, and `NAME_omitted` counts what it lost."""
    extra = dict(refused.extra)
    if rows := extra.get("unproven_rows"):
        extra["unproven_rows"] = [row | {"position": at} for at, row in enumerate(rows, 1)]
    for name in {"findings", "unproven_rows"} & extra.keys():
        entries = extra[name]
        if _json_size(entries) > UNPROVEN_LIMIT:
            entries = [_briefly(entry) for entry in entries]
        while _json_size(entries) > UNPROVEN_LIMIT:
            entries = entries[: len(entries) * 3 // 4]
        if omitted := len(extra[name]) - len(entries):
            extra[f"{name}_omitted"] = omitted
        extra[name] = entries
    return replace(refused, extra=extra)


def _ever_shorter(comparison: Comparison, limit: int) -> Iterator[Comparison]:
    """The comparison, then with less and less text. A step that cannot fit or help is skipped."""
    invoice = comparison.invoice
    texts = [row.key for row in comparison.rows] + [line.description for line in invoice.lines]
    sizes = [len(text.encode(errors="replace")) for text in texts if text]
    if sum(sizes) < limit:
        yield comparison
        if any(row.description for row in comparison.rows):  # The first text to give way.
            rows = tuple(replace(row, description=None) for row in comparison.rows)
            yield replace(comparison, rows=rows)
    for length in TEXT_LENGTHS:
        hopeful = length < max(sizes) and sum(min(size, length) for size in sizes) < limit
        if hopeful or length == TEXT_LENGTHS[-1]:
            lines = tuple(
                replace(line, description=line.description and shorten(line.description, length))
                for line in invoice.lines
            )
            rows = tuple(_shortened(row, length) for row in comparison.rows)
            yield replace(comparison, invoice=replace(invoice, lines=lines), rows=rows)


def _shortened(row: Row, length: int) -> Row:
    # A shortened key would confirm nothing.
    fits = all(shorten(key, length) == key for key in row.confirm or ())
    confirm = row.confirm if fits else None
    return replace(row, key=shorten(row.key, length), description=None, confirm=confirm)


def _briefly(entry: dict[str, Any]) -> dict[str, Any]:
    text = entry.get("description")
    return entry | {"description": shorten(text, TEXT_LENGTHS[-1])} if text else entry


def _json_size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
