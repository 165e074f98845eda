"""The family of tasks that reads workbooks."""

import codecs

from ..parser.refusal import Refusal
from ..tasks.messages import Payload, Refused
from .archive import Archive
from .grid import Grid
from .xlsx import read_xlsx


def warm_up(_setup: Payload | None = None) -> None:
    codecs.lookup("cp437")


def run(inputs: Payload) -> Payload | Refused:
    grid = Grid()
    try:
        read_xlsx(Archive(inputs.files["order"]), grid)
        return Payload(files={"sheets.json": grid.as_json()})
    except Refusal as refusal:
        return refusal.refused
