"""Text placed on pages, which becomes either a PDF or the words that a PDF would yield."""

import functools
import io
import re
from dataclasses import dataclass, field
from decimal import Decimal

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from tympan.supervisor.parser.auto.words import Page, Word

ASCENT = 0.8


@dataclass(frozen=True)
class Figure:
    """A printed number that the proof depends on, and the least change that must break it."""

    role: str
    value: Decimal
    least_change: Decimal
    start: int = 0  # Where in its text to look for it.


@dataclass(frozen=True)
class Text:
    text: str
    page: int
    left: float
    baseline: float  # From the top of the page.
    font: str
    size: float
    figure: Figure | None = None
    item: int | None = None  # The index of the invoice line that it is part of.
    doubled: bool = False  # Made bold by being drawn twice.


@dataclass(frozen=True)
class Band:
    """A grey rectangle; a thin one is a rule."""

    page: int
    left: float
    top: float
    width: float
    height: float
    grey: float


@functools.cache
def load_font(name):
    if name not in pdfmetrics.standardFonts:
        pdfmetrics.registerFont(TTFont(name, f"{name}.ttf"))
    return pdfmetrics.getFont(name)


@functools.lru_cache(20_000)
def width_of(text, font, size):
    return load_font(font).stringWidth(text, size)


def wrap(text, font, size, width):
    lines = []
    for word in text.split(" "):
        if lines and width_of(f"{lines[-1]} {word}", font, size) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def words_of(text):
    top = text.baseline - ASCENT * text.size
    for word in re.finditer(r"\S+", text.text):
        left = text.left + width_of(text.text[: word.start()], text.font, text.size)
        right = left + width_of(word[0], text.font, text.size)
        yield Word(word[0], left, top, right, top + text.size)


@dataclass
class Sheet:
    width: float
    height: float
    page_count: int = 1
    texts: list[Text] = field(default_factory=list)
    bands: list[Band] = field(default_factory=list)
    stamps: list[Text] = field(default_factory=list)  # The pages are printed once with each.

    def printed(self):
        """The bands and the texts of each page, a copy's pages too."""
        for texts in [[*self.texts, stamp] for stamp in self.stamps] or [self.texts]:
            for page in range(1, self.page_count + 1):
                bands = [band for band in self.bands if band.page == page]
                yield bands, [text for text in texts if text.page == page]

    def pages(self):
        return [
            Page(number, self.width, self.height, tuple(w for t in texts for w in words_of(t)))
            for number, (_, texts) in enumerate(self.printed(), 1)
        ]

    def pdf(self):
        file = io.BytesIO()
        canvas = Canvas(file, (self.width, self.height), invariant=True)
        for bands, texts in self.printed():
            for band in bands:
                canvas.setFillGray(band.grey)
                canvas.rect(band.left, self.height - band.top, band.width, -band.height, 0, 1)
            canvas.setFillGray(0)
            for text in texts:
                canvas.setFont(text.font, text.size)
                for shift in (0, 0.3) if text.doubled else (0,):
                    canvas.drawString(text.left + shift, self.height - text.baseline, text.text)
            canvas.showPage()
        canvas.save()
        return file.getvalue()
