"""Mail merge: a template's data may be a list of records, each of which is a document."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..problems import InvalidRequest, TooLarge, mistake
from ..validation import MAX_FAULTS

MAX_RECORDS = 1000
MAX_NAME = 200
_NAMED_PLACES = 5
_LOOK_UP = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class Record:
    """A record that its template has filled in."""

    name: str
    page: bytes = field(repr=False)
    invoice_xml: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Heading:
    """What a record's page says about itself, and a PDF of several records cannot."""

    title: str
    language: str


@dataclass(frozen=True)
class Group:
    """One page that holds a run of records, for a print that is quicker than one of each."""

    page: bytes = field(repr=False)
    headings: Sequence[Heading] = field(repr=False)  # One for each of its records.


def check_records(records: Sequence[object]) -> None:
    if not records:
        raise mistake("data", "the list has no record")
    if len(records) > MAX_RECORDS:
        raise TooLarge(
            f"A mail merge may have {MAX_RECORDS:,} records at most, and this one has "
            f"{len(records):,}. Send them in several requests."
        )
    fault = mistake("data", "expected a JSON object")
    if faults := {at: fault for at, record in enumerate(records) if not isinstance(record, dict)}:
        raise bad_records(faults, len(records))


def bad_records(faults: Mapping[int, InvalidRequest], total: int) -> InvalidRequest:
    """One refusal, made of those that the records with these indexes got on their own."""
    errors: list[dict[str, str]] = []
    sentences = []
    listed = [*faults.items()][:MAX_FAULTS]
    for index, fault in listed:
        own = fault.members.get("errors") or [{"field": "data", "message": fault.detail}]
        placed = [
            {**error, "field": re.sub(r"^data\b|^$", f"data.{index}", error["field"])}
            for error in own[: max(MAX_FAULTS // len(listed), 3)]
        ]
        errors += placed
        said = "; ".join(f"{error['field']}: {error['message']}" for error in placed)
        sentences.append(f"In record {index + 1} of {total}, {said.removesuffix('.')}.")
    if more := len(faults) - len(listed):
        sentences.append(f"{more} more {'records are' if more > 1 else 'record is'} wrong too.")
    return InvalidRequest(" ".join(sentences), errors=errors)


def said_of(indexes: Sequence[int], total: int, message: str) -> str:
    """The message, after the places of the records that it is about."""
    named, more = indexes[:_NAMED_PLACES], len(indexes) - _NAMED_PLACES
    numbers = ", ".join(str(index + 1) for index in named)
    numbers += f" and {more} more" if more > 0 else ""
    paths = ", ".join(f"data.{index}" for index in named)
    return f"In record{'s' * (len(indexes) > 1)} {numbers} of {total} ({paths}): {message}"


def check_pattern(pattern: str) -> None:
    paths = _LOOK_UP.findall(pattern)
    if {"{", "}"} & set(_LOOK_UP.sub("", pattern)) or not all(map(str.strip, paths)):
        rule = "put each member's name in braces, as in '{number} {buyer.name}'"
        raise mistake("options.record_name", rule)


def name_from(pattern: str, record: Mapping[str, object]) -> str:
    """Raises `InvalidRequest` if the record has no text or number where the pattern looks."""

    def text_at(found: re.Match[str]) -> str:
        value = _value_at(path := found[1].strip(), record)
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise mistake(f"data.{path}", "record_name needs a text or a number here")
        return str(value)[:MAX_NAME]

    return " ".join(_LOOK_UP.sub(text_at, pattern).split())[:MAX_NAME]


def _value_at(path: str, value: object) -> object:
    if isinstance(value, dict) and path in value:  # A member's own name may have a dot.
        return value[path]
    for key in path.split("."):
        if isinstance(value, list):
            value = next((item for at, item in enumerate(value) if str(at) == key), None)
        elif isinstance(value, dict):
            value = value.get(key)
        elif key != "name":  # An invoice's buyer may be given as its name alone.
            return None
    return value
