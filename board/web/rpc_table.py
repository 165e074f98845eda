"""Declares the WebSocket's methods and notifications once, for use and for the AsyncAPI document.

A method is a function whose last parameter is the model of its `params`. Its return type is the
shape of its result, and its docstring is its summary.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar, get_type_hints

from ..shapes import Json
from ..validation import Model, validate
from . import jsonrpc

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., Awaitable[object]])

NOTIFICATIONS: list["Notification[Any]"] = []


class Method(NamedTuple):
    function: Callable[..., Awaitable[object]]
    request: type[Model]
    result: object

    def given(self, *arguments: object) -> jsonrpc.Method:
        """The method, ready for a call's `params`. `arguments` are its other parameters."""

        async def call(params: Json) -> object:
            result = await self.function(*arguments, validate(self.request, params))
            return result.model_dump() if isinstance(result, Model) else result

        return call


class MethodTable(dict[str, Method]):
    def declare(self, name: str) -> Callable[[Function], Function]:
        def add(function: Function) -> Function:
            *_, request, result = get_type_hints(function).values()
            self[name] = Method(function, request, result)
            return function

        return add


@dataclass
class Notification(Generic[T]):
    name: str
    shape: type[T]
    summary: str

    def __post_init__(self) -> None:
        NOTIFICATIONS.append(self)

    def text(self, params: T) -> str:
        return jsonrpc.notification(self.name, params)
