"""Converts and checks a run's tables, so that a bad one ends it before any document is read."""

import re

from ...supervisor.month.messages import converted
from ...supervisor.parser.messages import SHEETS
from ...supervisor.tasks.messages import Payload
from ...supervisor.workbooks.messages import is_workbook
from ..jobs.tasks import outputs_of
from ..problems import CompareTimeout, CsvInvalid, LimitExceeded
from .blocks import BlockWriter, RunFiles
from .children import Children
from .contents import Contents
from .steps import CHECKING, CONVERTING, file_of

_THE_ORDER = re.compile(r"^The order(?:'s workbook)?\b")


async def prepare_sheets(
    children: Children, files: RunFiles, readings: BlockWriter, sent: Contents
) -> Contents:
    sheets, inputs = {}, {}
    for name, place in sent.sheets.items():
        await children.give_way()
        data = await files.read(place)
        if is_workbook(data):
            data = await _convert(children, name, data)
            sheets[converted(name)] = await readings.append(data)
            inputs[converted(name)] = data
        else:
            sheets[name], inputs[name] = place, data
    outputs_of(await children.call(CHECKING, Payload({"columns": sent.columns}, inputs)))
    return sent.model_copy(update={"sheets": sheets})


async def _convert(children: Children, name: str, workbook: bytes) -> bytes:
    try:
        reply = await children.call(CONVERTING, Payload(files={"order": workbook}))
        return file_of(CONVERTING, outputs_of(reply), SHEETS)
    except (CsvInvalid, LimitExceeded, CompareTimeout) as problem:
        # The task was made for comparisons, where every workbook is the order.
        detail, is_named = _THE_ORDER.subn(f"The {name} file", problem.detail)
        detail = detail if is_named else f"The {name} file cannot be read. {detail}"
        raise type(problem)(detail, **{**problem.members, "source": name}) from None
