"""The C structures of UNO, the object system through which LibreOffice is controlled.

They are part of LibreOffice's published binary interface, which stays the same between versions.
Each structure has only its leading fields here, as far as they are needed.
"""

import ctypes
from collections.abc import Sequence
from ctypes import POINTER, c_bool, c_int32, c_void_p
from enum import IntEnum
from typing import ClassVar


class Kind(IntEnum):
    VOID = 0
    BOOLEAN = 2
    BYTE = 3
    SHORT = 4
    UNSIGNED_SHORT = 5
    LONG = 6
    UNSIGNED_LONG = 7
    HYPER = 8
    FLOAT = 10
    DOUBLE = 11
    STRING = 12
    TYPE = 13
    ANY = 14
    ENUM = 15
    STRUCT = 17
    EXCEPTION = 19
    SEQUENCE = 20
    INTERFACE = 22


NUMBERS: "dict[int, type[ctypes._SimpleCData[int] | ctypes._SimpleCData[float]]]" = {
    Kind.BYTE: ctypes.c_int8,
    Kind.SHORT: ctypes.c_int16,
    Kind.UNSIGNED_SHORT: ctypes.c_uint16,
    Kind.LONG: c_int32,
    Kind.UNSIGNED_LONG: ctypes.c_uint32,
    Kind.HYPER: ctypes.c_int64,
    Kind.FLOAT: ctypes.c_float,
    Kind.DOUBLE: ctypes.c_double,
    Kind.ENUM: c_int32,
}


class Counted(ctypes.Structure):
    """The start of a string or a sequence. The elements follow it."""

    _fields_ = (("references", c_int32), ("length", c_int32))


class Any(ctypes.Structure):
    _fields_ = (("type", c_void_p), ("data", c_void_p), ("reserved", c_void_p))


class TypeReference(ctypes.Structure):
    _fields_ = (("counts", c_int32 * 2), ("kind", c_int32), ("name", c_void_p))


class Type(ctypes.Structure):
    _fields_: ClassVar[Sequence[tuple[str, type]]] = (
        *TypeReference._fields_,
        ("reserved", c_void_p * 3),
        ("is_complete", c_bool),
        ("size", c_int32),
        ("alignment", c_int32),
        ("reference", c_void_p),
        ("is_on_demand", c_bool),
    )


class SequenceType(Type):
    _fields_ = (("element", c_void_p),)


class StructType(Type):
    _fields_ = (
        ("base", c_void_p),
        ("count", c_int32),
        ("offsets", POINTER(c_int32)),
        ("types", POINTER(c_void_p)),
        ("names", POINTER(c_void_p)),
    )


class Parameter(ctypes.Structure):
    _fields_ = (("name", c_void_p), ("type", c_void_p), ("is_in", c_bool), ("is_out", c_bool))


class Method(Type):
    _fields_ = (
        ("position", c_int32),
        ("member", c_void_p),
        ("returns", c_void_p),
        ("count", c_int32),
        ("parameters", POINTER(Parameter)),
    )


Counter = ctypes.CFUNCTYPE(None, c_void_p)
# The object, the method, a place for the result, the arguments, and a place for an exception.
Dispatcher = ctypes.CFUNCTYPE(
    None, c_void_p, c_void_p, c_void_p, POINTER(c_void_p), POINTER(c_void_p)
)


class Interface(ctypes.Structure):
    _fields_ = (("acquire", Counter), ("release", Counter), ("dispatch", Dispatcher))


class Mapping(ctypes.Structure):
    """Turns an object of one language into one of another."""

    _fields_ = (
        ("acquire", Counter),
        ("release", Counter),
        ("map", ctypes.CFUNCTYPE(None, c_void_p, POINTER(c_void_p), c_void_p, c_void_p)),
    )
