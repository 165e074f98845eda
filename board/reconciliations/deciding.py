"""What the child that decides a run is given, and what is taken from its reply."""

from dataclasses import dataclass

import pydantic

from ...supervisor.month.messages import INDEX, OUTPUTS, Request, reading_name
from ...supervisor.tasks.messages import Payload, Refused
from ..basics import MIB
from ..jobs.tasks import outputs_of
from .blocks import RunFiles
from .contents import Contents, Overrules, Record
from .steps import DECIDING, Count, Decided, file_of, values_of

INDEX_BYTES = 4 * MIB


class Index(Record):
    """For each document in the order of their ids: its entry, and its position in that file."""

    file_name = INDEX

    places: list[tuple[Count, Count]]


@dataclass(frozen=True)
class Decisions:
    outputs: dict[str, bytes]
    counts: dict[str, int]
    index: Index


async def inputs_of(files: RunFiles, contents: Contents, overrules: Overrules) -> Payload:
    request = Request(
        [
            {"name": entry.name, **({"problem": entry.problem} if entry.problem else {})}
            for entry in contents.entries
        ],
        contents.skipped,
        contents.price_tolerance,
        contents.tolerance_limit,
        contents.columns,
        list(overrules.by_document.values()),
    )
    inputs = {name: await files.read(place) for name, place in contents.sheets.items()}
    for number, entry in enumerate(contents.entries):
        if entry.reading:
            inputs[reading_name(number)] = await files.read(entry.reading)
    return Payload(vars(request), inputs)


def decisions_in(answer: Payload | Refused, file_count: int) -> Decisions:
    """Raises the child's refusal. Blocks, for a few milliseconds."""
    reply = outputs_of(answer)
    places = file_of(DECIDING, reply, INDEX, INDEX_BYTES)
    try:
        index = Index.model_validate_json(b'{"places": %s}' % places)
    except pydantic.ValidationError:
        raise DECIDING.explain("output") from None
    if any(entry >= file_count for entry, _ in index.places):
        raise DECIDING.explain("output")
    outputs = {name: file_of(DECIDING, reply, name) for name in OUTPUTS}
    return Decisions(outputs, values_of(DECIDING, Decided, {"counts": reply.values}).counts, index)
