"""The step shrink: pictures get fewer pixels, and photos become JPEGs.

A picture keeps its colour space and its Decode array, since only its samples are changed. One whose
samples cannot be averaged, or that is of a kind that Pillow might alter, is left as it is.
"""

import io
import math
import zlib
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import pikepdf
from pikepdf import Array, Name, Stream
from PIL import Image

from ..steps.contents import Shrink
from .batch import Batch, NamedPdf
from .drawn_sizes import DrawnSizes
from .page_content import items, member
from .pillow import load_pillow

MAX_PIXELS = 50_000_000  # Decoded at once.

_MODES = {"/DeviceGray": "L", "/CalGray": "L", "/DeviceRGB": "RGB", "/CalRGB": "RGB"}
_MODES_BY_COUNT = {1: "L", 3: "RGB"}
_LOSSLESS = {"/FlateDecode", "/LZWDecode", "/RunLengthDecode", "/ASCII85Decode", "/ASCIIHexDecode"}
_MOST_COLOURS_OF_A_DRAWING = {"L": 32, "RGB": 256}
# A change costs quality, so it must be worth it.
_MOST_OF_THE_SIDE = 0.9
_MOST_OF_THE_BYTES = 0.9
_SMALLEST_BYTES = 2048
_MAX_JPEG_SIDE = 65_500


@dataclass(frozen=True)
class _Encoded:
    data: bytes
    filter: Name
    size: tuple[int, int]

    def store_in(self, picture: Stream) -> None:
        picture.write(self.data, filter=self.filter)
        picture.Width, picture.Height = self.size
        if "/DL" in picture:  # The length that the old data unpacked to.
            del picture.DL


def load() -> None:
    load_pillow()


def shrink(step: Shrink, named: NamedPdf, batch: Batch) -> None:
    if not step.pictures:
        return
    masks = Counter(
        mask.objgen
        for each in named.pdf.objects
        if isinstance(each, Stream) and isinstance(mask := each.get("/SMask"), Stream)
    )
    pictures = DrawnSizes(named.pdf).pictures
    for key, (picture, width, height) in pictures.items():
        if key in masks or not _can_change(picture):
            continue
        size = _size(picture)
        if step.dpi:
            size = _needed(size[0], width, step.dpi), _needed(size[1], height, step.dpi)
        mask = picture.get("/SMask")
        has_own_mask = mask is not None and masks[mask.objgen] == 1 and mask.objgen not in pictures
        with suppress(MemoryError):  # It stays as it is, and the others are still shrunk.
            _shrink(picture, size, step.quality, has_own_mask)


def _needed(pixels: int, points: float, dpi: int) -> int:
    needed = points * dpi / 72
    return max(math.ceil(round(needed, 3)), 1) if needed < pixels * _MOST_OF_THE_SIDE else pixels


def _size(picture: Stream) -> tuple[int, int]:
    return picture.get_int("/Width", 0), picture.get_int("/Height", 0)


def _filters(picture: Stream) -> list[str]:
    named = picture.get("/Filter")
    return [str(each) for each in ([named] if isinstance(named, Name) else items(named))]


def _mode(picture: pikepdf.Object) -> str | None:
    space = picture.get("/ColorSpace")
    family, *details = items(space) or [space]
    if family == Name.ICCBased and details:
        return _MODES_BY_COUNT.get(member(details[0], "/N"))
    return _MODES.get(str(family))


def _is_readable(picture: object) -> bool:
    if not isinstance(picture, Stream) or "/F" in picture:
        return False
    filters, parameters = _filters(picture), picture.get("/DecodeParms")
    if filters[-1:] == ["/DCTDecode"]:
        filters.pop()
        if any(
            member(it, "/ColorTransform") is not None for it in items(parameters) or [parameters]
        ):
            return False
    has_bytes = picture.get("/BitsPerComponent") == 8 and min(_size(picture)) > 0
    return has_bytes and _mode(picture) is not None and {*filters} <= _LOSSLESS


def _can_change(picture: Stream) -> bool:
    mask = picture.get("/SMask")
    # A range of unseen colours, a stencil's edge and a matte suit only the samples as they are.
    if "/Mask" in picture or member(mask, "/Matte") is not None:
        return False
    if mask is not None and not (
        _is_readable(mask) and _mode(mask) == "L" and "/Decode" not in mask
    ):
        return False
    return _is_readable(picture) and len(picture.read_raw_bytes()) >= _SMALLEST_BYTES


def _shrink(picture: Stream, size: tuple[int, int], quality: int, has_own_mask: bool) -> None:
    if (pixels := _decoded(picture, size)) is None:
        return
    was_jpeg = "/DCTDecode" in _filters(picture)
    colours = None if was_jpeg else pixels.getcolors(_MOST_COLOURS_OF_A_DRAWING[pixels.mode])
    mask = picture.get("/SMask")
    if colours and len(colours) <= 2 and mask is None:  # A barcode or a fax needs its sharp edges.
        return
    changes: list[tuple[Stream, _Encoded]] = []
    if size != _size(picture) and isinstance(mask, Stream):
        if (alpha := _decoded(mask, _size(mask))) is None:
            return
        if has_own_mask and _size(mask) == _size(picture):
            changes.append((mask, _flate(_resized(alpha, size))))
        pixels = _resized_as_seen(pixels, alpha, size)
    else:
        pixels = _resized(pixels, size)
    choices = [] if was_jpeg else [_flate(pixels)]
    if not colours and max(size) <= _MAX_JPEG_SIDE:
        choices.append(_jpeg(pixels, quality))
    changes.append((picture, min(choices or [_flate(pixels)], key=lambda it: len(it.data))))
    before = sum(len(stream.read_raw_bytes()) for stream, _ in changes)
    if sum(len(encoded.data) for _, encoded in changes) <= before * _MOST_OF_THE_BYTES:
        for stream, encoded in changes:
            encoded.store_in(stream)


def _decoded(picture: Stream, least: tuple[int, int]) -> Image.Image | None:
    """None if it is too large, or is not what its dictionary says."""
    mode, size, filters = _mode(picture), _size(picture), _filters(picture)
    assert mode
    try:
        if "/DCTDecode" not in filters:
            if math.prod(size) > MAX_PIXELS:
                return None
            return Image.frombytes(
                mode, size, picture.read_bytes(pikepdf.StreamDecodeLevel.specialized)
            )
        image = Image.open(io.BytesIO(_jpeg_file(picture, filters)), formats=["JPEG"])
        if (image.mode, image.size) != (mode, size) or math.prod(size) > 4 * MAX_PIXELS:
            return None
        # A JPEG can be decoded at a half, a quarter or an eighth of its size, if they divide it.
        if math.prod(size) > MAX_PIXELS or not (size[0] % 8 or size[1] % 8):
            image.draft(None, least)
        if math.prod(image.size) > MAX_PIXELS:
            return None
        image.load()
    except (OSError, ValueError, SyntaxError, pikepdf.PdfError, pikepdf.DataDecodingError):
        return None
    return image


def _jpeg_file(picture: Stream, filters: list[str]) -> bytes:
    """Some programs wrap it in further filters."""
    if len(filters) == 1:
        return picture.read_raw_bytes()
    with pikepdf.new() as scratch:
        outer = Array([Name(each) for each in filters[:-1]])
        wrapped = scratch.make_stream(picture.read_raw_bytes(), Filter=outer)
        return wrapped.read_bytes(pikepdf.StreamDecodeLevel.specialized)


def _resized(pixels: Image.Image, size: tuple[int, int]) -> Image.Image:
    return pixels.resize(size, Image.Resampling.BICUBIC, reducing_gap=3)


def _resized_as_seen(pixels: Image.Image, alpha: Image.Image, size: tuple[int, int]) -> Image.Image:
    """The colours of unseen pixels must not run into those that are seen."""
    result, mode = _resized(pixels, size), pixels.mode
    pixels.putalpha(_resized(alpha, pixels.size))
    weighted = _resized(pixels, size)
    # A viewer averages pixels too, so unseen ones near an edge take the colour of their neighbours.
    spread = weighted.reduce(4).resize(size, Image.Resampling.BILINEAR)
    for layer in (spread, weighted):
        result.paste(layer.convert(mode), layer.getchannel("A").point(lambda it: 255 * (it > 8)))
    return result


def _flate(pixels: Image.Image) -> _Encoded:
    return _Encoded(zlib.compress(pixels.tobytes()), Name.FlateDecode, pixels.size)


def _jpeg(pixels: Image.Image, quality: int) -> _Encoded:
    pixels.save(file := io.BytesIO(), "JPEG", quality=quality, optimize=True, comment=b"")
    return _Encoded(file.getvalue(), Name.DCTDecode, pixels.size)
