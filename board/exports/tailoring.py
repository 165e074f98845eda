"""A variant of a stored source, described by JSON Merge Patches (RFC 7396)."""

import json
from typing import Any

from pydantic import Field

from ..basics import MIB
from ..problems import TooLarge, mistake
from ..validation import Model

Members = dict[str, Any]

NO_TAILORING = b"{}"


def merge_patch(target: object, patch: object) -> Any:
    """Changes neither argument."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for name, value in patch.items():
        if value is None:
            merged.pop(name, None)
        else:
            merged[name] = merge_patch(merged.get(name), value)
    return merged


class Tailoring(Model):
    tailor: Members | None = Field(
        None, description="A JSON Merge Patch on the data, or on each record"
    )
    options: Members | None = Field(None, description="A JSON Merge Patch on the stored options")

    def applied_to(self, source: Members) -> Members:
        if self.tailor and not source.get("template"):
            rule = "only a document that is made of a template and data can be tailored"
            raise mistake("tailor", rule)
        patches: dict[str, object] = {"data": self.tailor, "options": self.options}
        if self.tailor and isinstance(records := source["data"], list):
            if len(json.dumps(self.tailor)) * len(records) > MIB:
                raise TooLarge("tailor is added to every record, and may add 1 MiB in all.")
            patches["data"] = [merge_patch(record, self.tailor) for record in records]
        tailored: Members = merge_patch(source, {name: p for name, p in patches.items() if p})
        return tailored
