"""Previews: each page as a small PNG, turned as its words are, so that a box fits on it."""

import struct
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress

from ...refusal import Refusal
from .sheets import PIXEL_BYTES, Sheet, open_document, open_sheet

SCALE = 1.5  # 108 dpi, at which small print can be read.
MOST_PIXELS = 1_600_000
CPU_SECONDS = 1.5
# Sixteen levels of each colour look the same on a page of text, and compress to half.
FEWER_LEVELS = bytes(round(level / 17) * 17 for level in range(256))
GREY, RGB = 0, 2


def previews(data: bytes, pages: Iterable[int], budget: int) -> dict[str, bytes]:
    """`page-N.png` for each of `pages` in turn, while `budget` bytes and the time last."""
    pictures: dict[str, bytes] = {}
    stop_at = time.process_time() + CPU_SECONDS
    with suppress(Refusal, MemoryError), open_document(data) as document:
        for number in dict.fromkeys(pages):
            if time.process_time() > stop_at:
                break
            with suppress(Refusal), open_sheet(document, number) as sheet:
                picture = _png(sheet)
                budget -= len(picture)
                if budget < 0:
                    break
                pictures[f"page-{number}.png"] = picture
    return pictures


def _png(sheet: Sheet) -> bytes:
    width, height = sheet.pixels(SCALE, MOST_PIXELS)
    pixels = sheet.draw(width, height)
    red, green, blue = (pixels[colour::PIXEL_BYTES] for colour in range(3))
    if red == green == blue:
        kind, pixels = GREY, red
    else:
        kind = RGB
        del pixels[3::PIXEL_BYTES]
    pixels, stride = pixels.translate(FEWER_LEVELS), len(pixels) // height
    rows = b"".join(b"\0" + pixels[at : at + stride] for at in range(0, len(pixels), stride))
    header = struct.pack(">IIBBBBB", width, height, 8, kind, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows, 4), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
