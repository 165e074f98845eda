"""Decodes a JPEG, PNG or TIFF, once its headers have shown that it is within the limits."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

import numpy as np
from PIL import Image, ImageOps, ImageSequence, TiffImagePlugin

from ..parser.refusal import Refusal
from .grey import WHITE, Grey, Picture, resized, scale_for
from .messages import MOST_PAGES, MOST_PIXELS
from .refusals import refusal

FORMATS = ("JPEG", "PNG", "TIFF")
KEPT_PIXELS = 13_000_000  # More than a page needs, as the paper may fill only a part of a photo.
POINTS_PER_INCH = 72
SUBFILE_TYPE, THUMBNAIL = 254, 1  # A TIFF tag, and one of its bits.
MOST_STRETCH = 4


def warm_up() -> None:
    Image.init()
    Image.MAX_IMAGE_PIXELS = None  # Our own limit is lower, and its refusal gives the size.


def pages_of(data: bytes) -> Iterator[Picture]:
    with _refusing("not_a_picture"):
        image = Image.open(io.BytesIO(data), formats=FORMATS)
    with _refusing("damaged_picture"):
        frames = _frames(image)
    for number, frame in enumerate(frames, 1):
        with _refusing("damaged_picture", number):
            image.seek(frame)
            picture = _decode(image)
        if number == len(frames):
            image.close()  # Recognition needs the memory.
        yield picture


@contextmanager
def _refusing(reason: str, page: int | None = None) -> Iterator[None]:
    try:
        yield
    except (Refusal, MemoryError):
        raise
    except Exception:  # A malformed file makes Pillow raise errors of every kind.
        raise refusal(reason, page) from None


def _frames(image: Image.Image) -> list[int]:
    """Those that are pages. The further frames of a JPEG or a PNG never are."""
    if not isinstance(image, TiffImagePlugin.TiffImageFile):
        _check_size(image, 1)
        return [0]
    pages: list[int] = []
    # Each page may have a thumbnail. Counting all of a file's frames could take long.
    for frame, _ in enumerate(islice(ImageSequence.Iterator(image), 2 * MOST_PAGES + 1)):
        if not (frame and image.tag_v2.get(SUBFILE_TYPE, 0) & THUMBNAIL):
            pages.append(frame)
            _check_size(image, len(pages))
        if len(pages) > MOST_PAGES or frame == 2 * MOST_PAGES:
            raise refusal("too_many_scanned_pages")
    return pages


def _check_size(image: Image.Image, page: int) -> None:
    if image.width * image.height > MOST_PIXELS:
        raise refusal("picture_too_large", page, width=image.width, height=image.height)


def _decode(image: Image.Image) -> Picture:
    across, down = map(float, image.info.get("dpi", (0, 0)))
    is_stated = 0 < across < MOST_STRETCH * down and down < MOST_STRETCH * across
    area = image.width * image.height * POINTS_PER_INCH**2 / (across * down) if is_stated else None
    stretch = across / down if is_stated else 1  # A fax has pixels that are taller than wide.
    image.draft("L", None)
    ImageOps.exif_transpose(image, in_place=True)
    width, height = image.width, image.height * stretch
    scale = min(scale_for(width, height, KEPT_PIXELS), 1)
    return Picture(resized(_grey(image), width * scale, height * scale), area)


def _grey(image: Image.Image) -> Grey:
    if image.mode.startswith(("I", "F")):  # Pillow would cut these off at 255.
        levels = np.array(image, np.float32)
        levels *= WHITE / (levels.max() or 1)
        return levels.clip(0, WHITE, out=levels).astype(np.uint8)
    if image.has_transparency_data:
        paper, ink = Image.new("L", image.size, WHITE), image.convert("LA")
        paper.paste(ink.getchannel("L"), mask=ink.getchannel("A"))
        return np.asarray(paper)
    return np.asarray(image.convert("L"))
