"""Holds real replies against the two documents that a server gives of itself."""

import re

from jsonschema import Draft202012Validator, FormatChecker

formats = FormatChecker(())


@formats.checks("date-time")
def _is_a_time(value):
    return not isinstance(value, str) or re.fullmatch(r"[-0-9]{10}T[:.0-9]{8,}Z", value)


def closed(part):
    """The documents allow for members to come. Today's replies must have none but theirs."""
    if isinstance(part, list):
        return [closed(each) for each in part]
    if not isinstance(part, dict):
        return part
    shut = (
        {"additionalProperties": False}
        if part.get("type") == "object" and "properties" in part
        else {}
    )
    return shut | {
        name: each if name == "examples" else closed(each) for name, each in part.items()
    }


class Described:
    def __init__(self, document):
        self.document, self.seen = document, set()
        self._components = closed(document["components"])

    def validate(self, value, schema):
        whole = closed(schema) | {"components": self._components}
        Draft202012Validator(whole, format_checker=formats).validate(value)

    def resolve(self, part):
        found = self.document
        for name in part["$ref"].split("/")[1:]:
            found = found[name]
        return found


class Routes(Described):
    def operations(self):
        for path, by_method in self.document["paths"].items():
            for method, operation in by_method.items():
                yield method.upper(), path, operation

    def check(self, response):
        """`seen` gets the name of each operation that has succeeded."""
        request = response.request
        (operation,) = [
            operation
            for method, path, operation in self.operations()
            if method == request.method
            and re.fullmatch(
                re.sub(r"{\w+}", "[^/]+", path), request.url.raw_path.decode().partition("?")[0]
            )
        ]
        reply = operation["responses"][str(response.status_code)]
        ours = {name for name in self.document["components"]["headers"] if name in response.headers}
        assert ours <= {*reply.get("headers", ())}, operation["operationId"]
        response.read()
        if "content" in reply:
            kind = response.headers["Content-Type"].partition(";")[0]
            content = reply["content"].get(kind) or reply["content"]["*/*"]
            if kind.endswith("json"):
                self.validate(response.json(), content["schema"])
            if "examples" in content:
                assert response.json()["code"] in content["examples"], operation["operationId"]
        else:
            assert response.content == b""
        if response.is_success:
            self.seen.add(operation["operationId"])


class Messages(Described):
    def named(self, action):
        operations = self.document["operations"]
        return {name for name in operations if operations[name]["action"] == action}

    def check(self, message, answers=None):
        """`answers` is the method that a reply is to. `seen` gets those that have succeeded."""
        operation = self.document["operations"][name := answers or message["method"]]
        allowed = (operation["reply"] if answers else operation)["messages"]
        self.validate(message, {"oneOf": [self.resolve(each)["payload"] for each in allowed]})
        if "error" not in message:
            self.seen.add(name)
