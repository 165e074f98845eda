"""Calls LibreOffice's objects in this process.

LibreOffice's own bridge for Python works only with the Python that it was built for. This one
needs nothing but ctypes. It frees nothing, because a process converts one file and ends.
"""

import ctypes
from collections.abc import Callable, Iterator
from ctypes import addressof, byref, c_bool, c_void_p, sizeof
from dataclasses import dataclass
from functools import cache
from typing import Any

from . import uno_types as c
from .uno_types import Kind

PREFIX = "com.sun.star."
_PLAIN_TYPES = {bool: "boolean", int: "long", str: "string", type(None): "void"}
_process = ctypes.CDLL(None)  # It has UNO's functions once LibreOffice is loaded.
_kept: list[object] = []  # What LibreOffice may still point to.


class UnoError(Exception):
    """An exception from LibreOffice. Its text may quote the document."""


@dataclass(frozen=True)
class Typed:
    """A value for an `any`, where the Python type does not tell the UNO type."""

    type: str
    value: object


@dataclass(frozen=True)
class Object:
    address: int
    type: str

    def call(self, method: str, *arguments: object) -> Any:
        """Call a method such as "frame.XStorable.storeToURL". Structs are dicts here."""
        interface, _, name = method.rpartition(".")
        if (target := self.query(interface)) is None:
            raise UnoError(f"the object is no {interface}")
        return target._dispatch(f"{target.type}::{name}", arguments)

    def query(self, interface: str) -> "Object | None":
        if self.type == PREFIX + interface:
            return self
        found: Object | None = self._dispatch(
            f"{PREFIX}uno.XInterface::queryInterface", (PREFIX + interface,)
        )
        return found

    def __getitem__(self, name: str) -> Any:
        return self.call("beans.XPropertySet.getPropertyValue", name)

    def __setitem__(self, name: str, value: object) -> None:
        self.call("beans.XPropertySet.setPropertyValue", name, value)

    def __iter__(self) -> Iterator[Any]:
        for index in range(self.call("container.XIndexAccess.getCount")):
            yield self.call("container.XIndexAccess.getByIndex", index)

    def _dispatch(self, name: str, arguments: tuple[object, ...]) -> Any:
        method = c.Method.from_address(_described(name))
        types = [_resolved(each.type) for each in method.parameters[: method.count]]
        places = [_placed(*pair) for pair in zip(types, arguments, strict=True)]
        returns, thrown = _resolved(method.returns), c.Any()
        result, exception = _allocate(returns.size), c_void_p(addressof(thrown))
        c.Interface.from_address(self.address).dispatch(
            self.address, addressof(method), result, (c_void_p * len(places))(*places), exception
        )
        if exception:
            kind = _resolved(thrown.type)
            raise UnoError(f"{_text(kind.name)}: {_read(kind, thrown.data)['Message']}")
        return _read(returns, result)


def properties(values: dict[str, Any]) -> list[dict[str, object]]:
    """Named values, in the form that most of LibreOffice's methods take them."""
    return [{"Name": name, "Value": value} for name, value in values.items()]


def from_cpp(pointer: int, interface: str) -> Object:
    return Object(_mapped("gcc3", "uno", pointer, PREFIX + interface), PREFIX + interface)


def to_cpp(thing: Object) -> c_void_p:
    return c_void_p(_mapped("uno", "gcc3", thing.address, thing.type))


def _mapped(source: str, target: str, pointer: int, interface: str) -> int:
    mapping, mapped = c_void_p(), c_void_p()
    _process.uno_getMappingByName(byref(mapping), _string(source), _string(target), None)
    if mapping.value:
        c.Mapping.from_address(mapping.value).map(mapping, mapped, pointer, _described(interface))
    if not mapped.value:
        raise UnoError("its bridge to C++ is missing")
    return mapped.value


def implement(interface: str, function: Callable[..., None]) -> Object:
    """An object whose one method, which returns nothing, is `function`."""

    def dispatch(_: int, member: int, result: int, places: Any, exception: Any) -> None:
        exception[0] = None
        method = c.Method.from_address(member)
        types = [_resolved(each.type) for each in method.parameters[: method.count]]
        arguments = [_read(kind, places[index]) for index, kind in enumerate(types)]
        if _text(method.member) != "queryInterface":
            function(*arguments)
        elif arguments[0] in (made.type, f"{PREFIX}uno.XInterface"):
            _write_any(result, Typed(arguments[0], made))
        else:
            _write_any(result, None)

    uncounted = c.Counter(lambda _: None)
    _kept.append(table := c.Interface(uncounted, uncounted, c.Dispatcher(dispatch)))
    made = Object(addressof(table), PREFIX + interface)
    return made


def _read(kind: c.Type, at: int) -> Any:
    if number := c.NUMBERS.get(kind.kind):
        return number.from_address(at).value
    match kind.kind:
        case Kind.BOOLEAN:
            return c_bool.from_address(at).value
        case Kind.STRING:
            return _text(_pointer(at))
        case Kind.TYPE:
            return _text(c.TypeReference.from_address(_pointer(at)).name)
        case Kind.ANY:
            held = c.Any.from_address(at)
            return _read(_resolved(held.type), held.data)
        case Kind.INTERFACE:
            return Object(_pointer(at), _text(kind.name)) if _pointer(at) else None
        case Kind.STRUCT | Kind.EXCEPTION:
            fields = {name: _read(of, at + offset) for name, of, offset in _fields(kind)}
            return fields | {"type": _text(kind.name)}
        case Kind.SEQUENCE:
            of, first = _element(kind), _pointer(at) + sizeof(c.Counted)
            length = c.Counted.from_address(_pointer(at)).length
            return [_read(of, first + index * of.size) for index in range(length)]
    return None


def _write(kind: c.Type, at: int, value: Any) -> None:
    if number := c.NUMBERS.get(kind.kind):
        number.from_address(at).value = value
        return
    match kind.kind:
        case Kind.BOOLEAN:
            c_bool.from_address(at).value = value
        case Kind.STRING:
            c_void_p.from_address(at).value = _string(value).value
        case Kind.TYPE:
            c_void_p.from_address(at).value = c.Type.from_address(_described(value)).reference
        case Kind.ANY:
            _write_any(at, value)
        case Kind.INTERFACE:
            c_void_p.from_address(at).value = value and value.address
        case Kind.STRUCT:
            _process.uno_constructData(c_void_p(at), byref(kind))
            for name, of, offset in _fields(kind):
                if name in value:
                    _write(of, at + offset, value[name])
        case Kind.SEQUENCE:
            of = _element(kind)
            start = _allocate(sizeof(c.Counted) + len(value) * of.size)
            head = c.Counted.from_address(start)
            head.references, head.length = 1, len(value)
            for index, each in enumerate(value):
                _write(of, start + sizeof(c.Counted) + index * of.size, each)
            c_void_p.from_address(at).value = start


def _write_any(at: int, value: object) -> None:
    if not isinstance(value, Typed):
        value = Typed(value.type if isinstance(value, Object) else _PLAIN_TYPES[type(value)], value)
    kind = c.Type.from_address(_described(value.type))
    source = c_void_p(_placed(kind, value.value))
    _process.uno_any_construct(c_void_p(at), source, byref(kind), None)


def _placed(kind: c.Type, value: object) -> int:
    _write(kind, at := _allocate(kind.size), value)
    return at


def _allocate(size: int) -> int:
    _kept.append(memory := (ctypes.c_int64 * (size // 8 + 1))())
    return addressof(memory)


def _pointer(at: int) -> int:
    return c_void_p.from_address(at).value or 0


def _string(text: str) -> c_void_p:
    units, made = text.encode("utf-16-le", "replace"), c_void_p()
    _process.rtl_uString_newFromStr_WithLength(byref(made), units, len(units) // 2)
    return made


def _text(string: int) -> str:
    units = ctypes.string_at(string + sizeof(c.Counted), 2 * c.Counted.from_address(string).length)
    return units.decode("utf-16-le", "replace")


@cache
def _described(name: str) -> int:
    found = c_void_p()
    _process.typelib_typedescription_getByName(byref(found), _string(name))
    if not found.value:
        raise UnoError(f"there is no {name}")
    return found.value


def _resolved(reference: int) -> c.Type:
    return c.Type.from_address(_described(_text(c.TypeReference.from_address(reference).name)))


def _element(sequence: c.Type) -> c.Type:
    return _resolved(c.SequenceType.from_address(addressof(sequence)).element)


def _fields(kind: c.Type) -> Iterator[tuple[str, c.Type, int]]:
    struct = c.StructType.from_address(addressof(kind))
    if struct.base:
        yield from _fields(c.Type.from_address(struct.base))
    for index in range(struct.count):
        yield _text(struct.names[index]), _resolved(struct.types[index]), struct.offsets[index]
