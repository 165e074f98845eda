"""Every name that outside programs may rely on. Run as a module, it records the new ones."""

import inspect
import re
from pathlib import Path
from unittest.mock import Mock

import click

from tympan.board import client
from tympan.board.cli import tympan
from tympan.board.problems import Problem
from tympan.board.settings import Settings
from tympan.board.web import app
from tympan.board.web.contract import asyncapi, openapi

RELEASED = Path(__file__).with_name("released.txt")
HEADING = "# Names that must keep working. `scripts/record-names` adds to them; never remove one.\n"


def served_routes():
    """As (method, path), with each choice spelled out and each parameter as {}."""
    quart = app.make_app(Mock(settings=Settings()))._app
    for rule in quart.url_map.iter_rules():
        choice = re.search(r"<any\((.*?)\):\w+>", rule.rule)
        paths = (
            [rule.rule.replace(choice[0], each) for each in choice[1].split(", ")]
            if choice
            else [rule.rule]
        )
        for method in ["SOCKET"] if rule.websocket else rule.methods - {"HEAD", "OPTIONS"}:
            yield from ((method, re.sub("<.*?>", "{}", path)) for path in paths)


def members(schema):
    for name, part in schema.get("properties", {}).items():
        yield name
        for choice in (part, *part.get("anyOf", ())):
            yield from (f"{name}={value}" for value in choice.get("enum", ()))


def routes():
    yield from (f"route {method} {path}" for method, path in served_routes())
    document = openapi.document()
    for path, by_method in document["paths"].items():
        for method, operation in by_method.items():
            route = f"route {method.upper()} {re.sub('{.*?}', '{}', path)}"
            yield f"{route} operation {operation['operationId']}"
            for parameter in operation["parameters"]:
                if parameter["in"] != "path":
                    yield f"{route} {parameter['in']} {parameter['name']}"
            for kind, body in operation.get("requestBody", {}).get("content", {}).items():
                yield f"{route} body {kind}"
                yield from (f"{route} body {kind} {name}" for name in members(body["schema"]))
    yield from schemas(document)


def schemas(document):
    for name, schema in document["components"]["schemas"].items():
        yield from (f"schema {name} {member}" for member in members(schema))


def socket():
    document = asyncapi.document()
    for name, operation in document["operations"].items():
        yield f"{'method' if operation['action'] == 'receive' else 'notification'} {name}"
    yield from schemas(document)


def commands(command=tympan, name="command tympan"):
    yield name
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    yield from (f"{name} argument {place}" for place, _ in enumerate(arguments, 1))
    for option in command.params:
        if isinstance(option, click.Option):
            yield from (f"{name} {flag}" for flag in option.opts + option.secondary_opts)
            if option.envvar:
                yield f"{name} ${option.envvar}"
    if isinstance(command, click.Group):
        context = click.Context(command)
        for each in command.list_commands(context):
            yield from commands(command.get_command(context, each), f"{name} {each}")


def parameters(name, function):
    """One that may be given by position has its place recorded too."""
    given = [
        each for each in inspect.signature(function).parameters.values() if each.name != "self"
    ]
    for place, each in enumerate(given, 1):
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
            yield f"{name}({each.name}=)"
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.POSITIONAL_ONLY):
            yield f"{name}({place}: {each.name})"


def client_names():
    for name in client.__all__:
        thing = getattr(client, name)
        yield (name := f"client {name}")
        if inspect.isfunction(thing):
            yield from parameters(name, thing)
        elif inspect.isclass(thing):
            ours = [base for base in thing.__mro__ if base.__module__.startswith("tympan.")]
            for base in ours:
                for member in {*vars(base), *inspect.get_annotations(base)}:
                    value = getattr(thing, member, None)
                    if not member.startswith("_"):
                        yield f"{name}.{member}"
                        if inspect.isfunction(value):
                            yield from parameters(f"{name}.{member}", value)
            if name.endswith("Client"):  # The other classes are only handed out.
                yield from parameters(name, thing)


def present():
    return {
        *routes(),
        *socket(),
        *commands(),
        *client_names(),
        *(f"setting {name}" for name in Settings.model_fields),
        *(f"error {kind.code} {kind.status}" for kind in Problem.by_code.values()),
    }


def recorded(path=RELEASED):
    return {line for line in path.read_text().splitlines() if not line.startswith("#")}


def record(path=RELEASED):
    """Returns the names that were added."""
    before, now = recorded(path), present()
    path.write_text(HEADING + "".join(f"{name}\n" for name in sorted(before | now)))
    return sorted(now - before)


if __name__ == "__main__":
    print("\n".join(record()) or "There is nothing new.")
