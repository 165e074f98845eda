"""Declares a route once, both for Quart and for the OpenAPI document.

    route = partial(Route, "goals")

    @route("POST /api/goals", status=201, problems=[Conflict])
    async def create_goal(caller: Caller, new: JsonBody[NewGoal]) -> PublicGoal:
        '''Name a piece of work, with a due date and a budget.'''

The handler's name is the operation's id. The first paragraph of its docstring is the summary, and
the rest is the description. Its return type is the shape of its JSON reply, or None for 204. A
handler that makes its own `Response` lists its `replies` in the decorator instead.

The type of each parameter says where the value comes from. Whatever their order in the signature,
the values are fetched in the order below, so that a stranger learns nothing from a later check.

1. `Caller`, `Operator` or another `Access`: who is calling (401, 428, 403).
2. `InPath`: a part of the path, or the caller's own thing that it names (404).
3. `Query[Model]`, and then `JsonBody[Model]`: checked input (400).

Any module may declare routes, if it is imported before the application is made. No schema is built
here. `contract.openapi` builds them from `ROUTES` when the document is first asked for.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from http import HTTPStatus
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, get_args, get_type_hints

from quart import Quart, Response

from ..accounts.credentials import Caller
from ..problems import Problem
from ..shapes import Json
from ..validation import validate
from .requests import json_body, operator, query, signed_in
from .responses import as_json, no_content

T = TypeVar("T")
Handler = TypeVar("Handler", bound=Callable[..., Awaitable[object]])

JSON, PDF, FORM = "application/json", "application/pdf", "multipart/form-data"
PROBLEM = "application/problem+json"
TEXT: Json = {"type": "string"}
BYTES: Json = {"type": "string", "format": "binary"}


class FormBody(NamedTuple):
    """A multipart body: the files that it must have, and the fields that it may have."""

    files: Json
    fields: object = {}  # A model, or the fields' schemas by name.
    more: Mapping[str, object] = {}  # The schemas of fields that are not the model's.


class Reply(NamedTuple):
    """One of a route's replies. For each media type, `content` says what the body is.

    That is a type, a JSON Schema, or the name of a model in `contract.described`.
    """

    meaning: str
    content: Mapping[str, object] = {}
    headers: Sequence[str] = ()


def json_of(shape: object, status: int = 200, *headers: str) -> dict[int, Reply]:
    return {status: Reply(HTTPStatus(status).phrase, {JSON: shape}, headers)}


class Access(NamedTuple):
    """Who may call a route. `check` refuses all others, and gives the parameter's value."""

    who: Literal["anyone", "user", "operator", "gotenberg"]
    check: Callable[[], Awaitable[Any]]


class InPath(NamedTuple):
    """A part of the path. With `find`, the handler gets the caller's thing that the part names."""

    name: str
    meaning: str
    schema: Json = TEXT
    find: Callable[[Caller, str], Awaitable[object]] | None = None


Operator = Annotated[Caller, Access("operator", operator)]
Query = Annotated[T, "query"]
JsonBody = Annotated[T, "body"]

ROUTES: list["Route"] = []


@dataclass(eq=False)
class Route:
    """A decorator for a handler. Its arguments are what the handler's signature cannot say."""

    tag: str
    address: str  # The method, and the path as Quart spells it.
    _: KW_ONLY
    name: str = ""  # A path with <any(a, b):x> is several operations, whose name holds {x}.
    status: int = 200
    # A reply that depends on the registry of kinds is given as a function, to be called later.
    replies: Mapping[int, Reply | Callable[[], Reply]] = field(default_factory=dict)
    problems: Sequence[type[Problem]] = ()  # Besides those that follow from all the rest.
    headers: Sequence[str] = ()
    # These two describe what the handler reads by itself. `body` is like a reply's `content`.
    query: Any = None
    body: Mapping[str, Any] = field(default_factory=dict)
    needs_body: bool = True
    # Runs in place of the route and is given it to call, so it also sees the refusals of checks.
    around: Callable[..., Awaitable[Response]] | None = None

    def __call__(self, handler: Handler) -> Handler:
        self.handler, self.name = handler, self.name or handler.__name__
        self.method, self.path = self.address.split(maxsplit=1)
        self.access: dict[str, Access] = {}
        self.in_path: dict[str, InPath] = {}
        self._query_parameter = self._body_parameter = ""
        types = get_type_hints(handler, include_extras=True)
        self._note_reply(types.pop("return"))
        for name, declared in types.items():
            self._note_parameter(name, declared)
        ROUTES.append(self)
        return handler

    def add_to(self, app: Quart) -> None:
        view = partial(self.around, self._answer) if self.around else self._answer
        app.add_url_rule(self.path, self.name, view, methods=[self.method])

    def _note_reply(self, shape: object) -> None:
        if shape is type(None):
            self.replies = {204: Reply("Done")}
        elif shape is not Response:
            self.replies = json_of(shape, self.status)
        elif not self.replies:
            raise TypeError(f"{self.name} makes its own response, so it must list its replies.")

    def _note_parameter(self, name: str, declared: object) -> None:
        match get_args(declared) or declared:
            case (_, Access() as access):
                self.access[name] = access
            case (_, InPath() as part):
                self.in_path[name] = part
            case (model, "query"):
                self._query_parameter, self.query = name, model
            case (model, "body"):
                self._body_parameter, self.body = name, {JSON: model}
            case _ if declared is Caller:
                self.access[name] = Access("user", signed_in)
            case _:
                raise TypeError(f"The type of {self.name}'s {name} does not say where it is from.")

    async def _answer(self, **path: str) -> Response:
        given: dict[str, Any] = {}
        for name, access in self.access.items():
            caller = given[name] = await access.check()
        for name, part in self.in_path.items():
            given[name] = await part.find(caller, path[part.name]) if part.find else path[part.name]
        if self._query_parameter:
            given[self._query_parameter] = validate(self.query, query())
        if self._body_parameter:
            given[self._body_parameter] = await json_body(self.body[JSON])
        reply = await self.handler(**given)
        if isinstance(reply, Response):
            return reply
        return no_content() if reply is None else as_json(reply, self.status)
