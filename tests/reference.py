"""The parts of the manual that are drawn from the code. Run as a module, it rewrites them."""

import inspect
import re
from pathlib import Path

import click

from tympan.board.cli import tympan
from tympan.board.exports.options import Options
from tympan.board.jobs.states import MOVES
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
    starts = ["    [*] --> running: export", "    [*] --> queued: compare, reconcile"]
    moves = [f"    {state} --> {target}" for state in MOVES for target in MOVES[state]]
    return ["```mermaid", "stateDiagram-v2", *starts, *moves, "```"]


def commands():
    return [line for context in _leaves(click.Context(tympan)) for line in _described(context)][1:]


def _leaves(context):
    if not isinstance(group := context.command, click.Group):
        yield context
        return
    if "\n\n" in inspect.cleandoc(group.help):  # It says what its subcommands have in common.
        yield context
    for name in group.list_commands(context):
        yield from _leaves(click.Context(group.get_command(context, name), context, name))


def _options_of(command):
    return {each.name: each for each in command.params if isinstance(each, click.Option)}


def _shared(group):
    """The options that most of its subcommands have."""
    everyones = [_options_of(command) for command in group.commands.values()]
    return {
        name: option
        for name, option in everyones[0].items()
        if 2 * sum(name in options for options in everyones) > len(everyones)
    }


def _described(context):
    """Settings and export options have tables of their own, so they are only named."""
    command = context.command
    usage = ["tympan", context.command_path.strip(), *command.collect_usage_pieces(context)[1:]]
    lines = ["", f"## `{' '.join(usage)}`", "", inspect.cleandoc(command.help)]
    if command.epilog:
        lines += ["", "```", *(line.strip() for line in command.epilog.splitlines()[2:]), "```"]
    options = _options_of(command)
    if isinstance(command, click.Group):
        options = _shared(command)
    elif "\n\n" in inspect.cleandoc(context.parent.command.help):
        shared = _shared(context.parent.command)
        options = {name: each for name, each in options.items() if name not in shared}
    is_export = options.keys() >= Options.model_fields.keys()
    elsewhere = {
        "config",
        "server",
        *Settings.model_fields,
        *(Options.model_fields if is_export else ()),
    }
    if own := [option for name, option in options.items() if name not in elsewhere]:
        rows = ["| `{}` | {} |".format(*option.get_help_record(context)) for option in own]
        lines += ["", "| flag | meaning |", "|---|---|", *rows]
    if "server" in options:
        lines += ["", "It takes `--server URL`."]
    if is_export:
        lines += ["", "Each [export option](export.md#options) is a flag too."]
    if named := [f"`{name}`" for name in Settings.model_fields if name in options]:
        every = len(named) == len(Settings.model_fields)
        lines += ["", f"Settings: {'all' if every else ', '.join(named)}."]
    return lines


PARTS = {"commands.md": commands, "jobs.md": states, "settings.md": settings, "errors.md": errors}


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
