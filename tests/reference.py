"""The parts of the manual that are drawn from the code. Run as a module, it rewrites them."""

import re
from pathlib import Path

from tympan.board.jobs.states import FIRST, MOVES
from tympan.board.problems import Problem
from tympan.board.settings import Settings

DOCS = Path(__file__).parents[1] / "docs"


def settings():
    rows = ["| setting | default | meaning |", "|---|---|---|"]
    for name, field in Settings.model_fields.items():
        default = None if field.default_factory else field.default
        shown = ",".join(default) if isinstance(default, tuple) else default
        rows.append(f"| `{name}` | {'' if shown is None else shown} | {field.description} |")
    return rows


def errors():
    kinds = sorted(Problem.by_code.values(), key=lambda kind: kind.status)
    rows = [f"| {kind.status} | `{kind.code}` | {kind.title} |" for kind in kinds]
    return ["| status | code | title |", "|---|---|---|", *rows]


def states():
    starts = [f"    [*] --> {state}: {kind}" for kind, state in FIRST.items()]
    moves = [f"    {state} --> {target}" for state in MOVES for target in MOVES[state]]
    return ["```mermaid", "stateDiagram-v2", *starts, *moves, "```"]


PARTS = {"jobs.md": states, "settings.md": settings, "errors.md": errors}


def refreshed(name):
    drawn = "\n".join(["<!-- generated -->", "", *PARTS[name](), "", "<!-- end -->"])
    text, count = re.subn(
        "<!-- generated -->.*<!-- end -->", lambda _: drawn, (DOCS / name).read_text(), flags=re.S
    )
    assert count == 1
    return text


if __name__ == "__main__":
    for page in PARTS:
        (DOCS / page).write_text(refreshed(page))
