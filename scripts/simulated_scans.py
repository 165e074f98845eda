"""Turns a PDF into what a scanner, a fax or a phone might make of it. It needs the `ocr` extra."""

import io
import zlib

import cv2
import numpy as np
import pypdfium2
from PIL import Image

SPECKS = 0.0005  # The share of pixels that turn black, and of those that turn white.


def scan(pdf, dice, dpi=200, skew=1.2, turn=0):
    """A PDF of grey JPEG pictures: skewed by up to `skew` degrees, blurred and speckled."""
    pages = [_worn(page, dice, skew, turn) for page in drawn(pdf, dpi)]
    return saved(pages, "PDF", resolution=dpi, quality=60)


def fax(pdf, dice):
    """A TIFF of several pages, in black and white with no grey."""
    pages = [_worn(page, dice, 1.2).point(lambda v: 255 * (v > 170), "1") for page in drawn(pdf)]
    return saved(pages, "TIFF", dpi=(200, 200), compression="group4")


def photo(pdf, dice):
    """Curled paper on a table, seen at a slant and partly in shadow. A JPEG if it has one page."""
    pages = [_photographed(page, dice) for page in drawn(pdf, 250)]
    return saved(pages, "PDF" if pages[1:] else "JPEG", quality=75)


KINDS = {
    "200dpi": scan,
    "150dpi": lambda pdf, dice: scan(pdf, dice, dpi=150),
    "300dpi": lambda pdf, dice: scan(pdf, dice, dpi=300),
    "turned": lambda pdf, dice: scan(pdf, dice, skew=5, turn=int(dice.choice([90, 180, 270]))),
    "fax": fax,
    "photo": photo,
}


def simulate(kind, pdf, seed):
    """The same arguments give the same faults."""
    return KINDS[kind](pdf, np.random.default_rng([seed, zlib.crc32(pdf)]))


def drawn(pdf, dpi=200):
    with pypdfium2.PdfDocument(pdf) as document:
        document.init_forms()
        return [page.render(dpi / 72).to_pil().convert("L") for page in document]


def saved(pages, format, **options):
    file = io.BytesIO()
    more = {"save_all": True, "append_images": pages[1:]} if pages[1:] else {}
    pages[0].save(file, format, **more, **options)
    return file.getvalue()


def _worn(page, dice, skew, turn=0):
    angle = turn + skew * dice.uniform(0.4, 1) * dice.choice([-1, 1])
    skewed = page.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    levels = cv2.GaussianBlur(np.asarray(skewed, np.float32), (0, 0), 0.7) * 0.9 + 15
    levels += 6 * dice.standard_normal(levels.shape, np.float32)
    chance = dice.random(levels.shape, np.float32)
    levels[chance < SPECKS], levels[chance > 1 - SPECKS] = 0, 255
    return Image.fromarray(levels.clip(0, 255).astype(np.uint8))


def _photographed(page, dice):
    width, height = (2250, 3000) if page.height > page.width else (3000, 2250)
    paper = _curled(np.asarray(page, np.float32), dice)
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * page.size
    fit = dice.uniform(0.8, 0.9) * min(width / page.width, height / page.height)
    seen = (corners - corners.mean(axis=0)) * fit + (width / 2, height / 2)
    seen += dice.uniform(-0.045, 0.045, (4, 2)) * (width, height)
    view = cv2.getPerspectiveTransform(corners.astype(np.float32), seen.astype(np.float32))
    grain = dice.normal(dice.uniform(60, 170), 14, (height // 12, 8)).astype(np.float32)
    table = cv2.resize(grain, (width, height))
    levels = cv2.warpPerspective(
        paper * 0.8 + 35, view, (width, height), table, borderMode=cv2.BORDER_TRANSPARENT
    )
    levels = cv2.GaussianBlur(levels * _light(width, height, dice), (0, 0), 1.0)
    levels += 4 * dice.standard_normal(levels.shape, np.float32)
    tinted = levels[..., np.newaxis] * np.array([1, 0.96, 0.88], np.float32)
    return Image.fromarray(tinted.clip(0, 255).astype(np.uint8))


def _curled(paper, dice):
    height, width = paper.shape
    x, y = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    top, bottom = dice.uniform(-0.008, 0.008, 2) * height
    bend = np.sin(np.pi * x / width) * (top + (bottom - top) * y / height)
    return cv2.remap(paper, x, y + bend.astype(np.float32), cv2.INTER_LINEAR, borderValue=255)


def _light(width, height, dice):
    """It fades across the picture, and something casts a shadow with a soft edge."""
    x, y = np.meshgrid(np.linspace(-1, 1, width // 10), np.linspace(-1, 1, height // 10))
    fading, edge = (np.cos(a) * x + np.sin(a) * y for a in dice.uniform(0, 2 * np.pi, 2))
    shadow = 0.4 / (1 + np.exp(-40 * (edge - dice.uniform(0, 0.6))))
    return cv2.resize(((0.88 + 0.08 * fading) * (1 - shadow)).astype(np.float32), (width, height))
