"""ICC colour profiles of version 2, which every level of PDF/A accepts."""

import itertools
import math
import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

SPACES = {1: b"GRAY", 3: b"RGB ", 4: b"CMYK"}
_WHITE = (0.9642, 1.0, 0.8249)  # D50, in XYZ.
# The red, green and blue of sRGB, adapted to that white.
_PRIMARIES = ((0.43607, 0.22249, 0.01392), (0.38515, 0.71687, 0.09708), (0.14307, 0.06061, 0.71410))
# Roughly how each mix of full inks looks on coated paper, in sRGB. Black changes fastest.
_INKS = bytes.fromhex(
    "ffffff 231f20 fff200 1c1a00 ec008c 240000 ed1c24 220000"
    "00aeef 000f24 00a651 001300 2e3192 000002 363639 000000"
)
_CURVE_POINTS, _GRID_POINTS = 1024, 5
_HEADER = struct.Struct(">I4xB3x4s4s4s6H4s28x12s48x")


@dataclass(frozen=True)
class Header:
    version: int
    device_class: bytes
    space: bytes


def header_of(profile: bytes) -> Header | None:
    if len(profile) < _HEADER.size + 4 or profile[36:40] != b"acsp":
        return None
    return Header(profile[8], profile[12:16], profile[16:20])


@cache
def standard_profile(components: int) -> bytes:
    """Grey, sRGB or CMYK."""
    if components == 4:
        return _profile(b"scnr", b"CMYK", b"Lab ", "Coated CMYK", {b"A2B0": _ink_table()})
    curve = _curve(_linear)
    if components == 1:
        return _profile(b"mntr", b"GRAY", b"XYZ ", "Grey", {b"kTRC": curve})
    tags: dict[bytes, bytes] = {}
    for letter, primary in zip((b"r", b"g", b"b"), _PRIMARIES, strict=True):
        tags |= {letter + b"XYZ": _xyz(primary), letter + b"TRC": curve}
    return _profile(b"mntr", b"RGB ", b"XYZ ", "sRGB IEC61966-2.1", tags)


def as_version_2(profile: bytes) -> bytes | None:
    """The same colours, if curves and primaries define them. None if tables do."""
    space = profile[16:20]
    names = [b"kTRC"] if space == b"GRAY" else b"rXYZ gXYZ bXYZ rTRC gTRC bTRC".split()
    try:
        (count,) = struct.unpack_from(">I", profile, _HEADER.size)
        table = struct.iter_unpack(">4sII", profile[_HEADER.size + 4 :][: 12 * count])
        found = {name: profile[start : start + size] for name, start, size in table}
        if b"A2B0" in found or profile[20:24] != b"XYZ ":
            return None
        tags = {name: _without_formula(found[name]) for name in names}
    except (struct.error, LookupError, ArithmeticError):
        return None
    return _profile(b"mntr", space, b"XYZ ", "Converted from version 4", tags)


def _without_formula(tag: bytes) -> bytes:
    """Version 4 may give a curve as one of five formulas, and version 2 only as points."""
    if tag[:4] != b"para":
        return tag
    kind = int.from_bytes(tag[8:10])
    given = [each / 65536 for each in struct.unpack_from(f">{(1, 3, 4, 5, 7)[kind]}i", tag, 12)]
    g, a, b, c, d, e, f = given + [1.0, 1, 0, 0, 0, 0, 0][len(given) :]
    if kind in (1, 2):
        c, d, e, f = 0, -b / a, c, c
    return _curve(lambda x: math.pow(max(a * x + b, 0), g) + e if x >= d else c * x + f)


def _linear(value: float) -> float:
    return value / 12.92 if value <= 0.04045 else math.pow((value + 0.055) / 1.055, 2.4)


def _curve(function: Callable[[float], float]) -> bytes:
    points = (function(step / (_CURVE_POINTS - 1)) for step in range(_CURVE_POINTS))
    return struct.pack(">4s4xI", b"curv", _CURVE_POINTS) + _fractions(points)


def _ink_table() -> bytes:
    steps = [step / (_GRID_POINTS - 1) for step in range(_GRID_POINTS)]
    table = [part for inks in itertools.product(steps, repeat=4) for part in _lab(_mixed(inks))]
    identity = _fixed((1, 0, 0, 0, 1, 0, 0, 0, 1))
    start = struct.pack(">4s4x3Bx36s2H", b"mft2", 4, 3, _GRID_POINTS, identity, 2, 2)
    return start + _fractions([0, 1] * 4 + table + [0, 1] * 3)


def _mixed(inks: Sequence[float]) -> list[float]:
    """Each mix of full inks counts by the share of the paper that it covers."""
    shares = [math.prod(each) for each in itertools.product(*((1 - ink, ink) for ink in inks))]
    return [sum(map(float.__mul__, shares, _INKS[part::3])) / 255 for part in range(3)]


def _lab(rgb: Sequence[float]) -> tuple[float, float, float]:
    """As the fractions that a table holds."""
    light = [_linear(part) for part in rgb]
    shares = (
        sum(part * primary[axis] for part, primary in zip(light, _PRIMARIES, strict=True)) / white
        for axis, white in enumerate(_WHITE)
    )
    x, y, z = (math.cbrt(t) if t > 0.008856 else 7.787 * t + 16 / 116 for t in shares)
    scale = 256 / 65535
    return (
        (116 * y - 16) * 2.55 * scale,
        (500 * (x - y) + 128) * scale,
        (200 * (y - z) + 128) * scale,
    )


def _fractions(values: Iterable[float]) -> bytes:
    return b"".join(round(min(max(value, 0), 1) * 65535).to_bytes(2) for value in values)


def _fixed(values: Iterable[float]) -> bytes:
    return b"".join(round(value * 65536).to_bytes(4, signed=True) for value in values)


def _xyz(values: Iterable[float]) -> bytes:
    return b"XYZ \0\0\0\0" + _fixed(values)


def _profile(
    device_class: bytes, space: bytes, connection: bytes, name: str, tags: Mapping[bytes, bytes]
) -> bytes:
    # The name is followed by empty ones in Unicode and for the Macintosh.
    description = struct.pack(f">4s4xI{len(name) + 1}s78x", b"desc", len(name) + 1, name.encode())
    notice = b"text\0\0\0\0No copyright\0"
    tags = {b"desc": description, b"cprt": notice, b"wtpt": _xyz(_WHITE), **tags}
    start = _HEADER.size + 4 + 12 * len(tags)
    table, body, places = len(tags).to_bytes(4), b"", {}
    for signature, tag in tags.items():
        if tag not in places:
            places[tag] = start + len(body)
            body += tag + bytes(-len(tag) % 4)
        table += struct.pack(">4sII", signature, places[tag], len(tag))
    kind, date = (device_class, space, connection), (2000, 1, 1, 0, 0, 0)
    return _HEADER.pack(start + len(body), 2, *kind, *date, b"acsp", _fixed(_WHITE)) + table + body
