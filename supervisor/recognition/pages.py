"""From the picture of one page to its words."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from statistics import median

import cv2
import numpy as np

from . import ink, models, paper
from .blocks import Block, blocks_in, covered_by, usual_thickness, written_area
from .grey import WHITE, Grey, Picture, widened
from .levelling import STEEPEST, levelled
from .lines import LineReader
from .segments import Segment, segments_of
from .sizes import as_set
from .specks import with_pale_marks, without_specks
from .spelling import ReadWord, words_of
from .turning import angle_of_text, turned_back

A4_AREA = 595 * 842  # Square points.
# The finder first gets a small copy of the page, which shows the text's direction and size.
FIRST_PIXELS = 300_000
FEWEST_PIXELS, MOST_PIXELS = 600_000, 1_800_000
WANTED_THICKNESS = 11.5  # Of a block of the first copy, at the scale of the second.
EM_BY_THICKNESS = 1.8
LEGIBLE = 0.8  # The least confidence in ink that the finder passed over, and in a stamp.
GUESSED = 0.45  # With no more than this, a few letters by themselves are not taken for text.
LARGE = 1.6  # Times the usual size.
MOST_STAMPS = 12
MARGIN = 7  # In ems. Ink that is further than this outside all lines of text is passed over.


@dataclass(frozen=True)
class ReadPage:
    picture: Grey  # Upright and level. The words' places are in its pixels.
    points_per_pixel: float
    words: list[ReadWord] = field(default_factory=list)
    stamps: dict[Block, str] = field(default_factory=dict)


def read_page(picture: Picture, check_time: Callable[[], None]) -> ReadPage:
    """`check_time` is called often, and may raise."""
    sheet = paper.cut_out(picture.pixels)
    page = paper.evenly_lit(picture.pixels if sheet is None else sheet)
    # A camera states a resolution too, which says nothing about the paper.
    area = picture.area if sheet is None and picture.area else A4_AREA
    scale = math.sqrt((area if 0.4 < area / A4_AREA < 2.1 else A4_AREA) / page.size)
    page, blocks = _straightened(page)
    if not blocks:
        return ReadPage(page, scale)
    check_time()
    em = EM_BY_THICKNESS * usual_thickness(blocks)
    dusty = ink.dark_on_white(page, blocks, em)
    clean = without_specks(dusty, blocks, em)
    dust = cv2.subtract(clean, dusty)
    slanted = [block for block in blocks if block.is_long and abs(block.angle) > STEEPEST]
    lines = [block for block in blocks if block not in slanted]
    stamps = dict(_stamps(slanted[:MOST_STAMPS], clean))
    if not lines:
        return ReadPage(page, scale, [], stamps)
    clean = ink.without_rules(_without(stamps, clean, lines, em), lines, em)
    return ReadPage(page, scale, _words(clean, dust, lines, em, check_time), stamps)


def _straightened(page: Grey) -> tuple[Grey, list[Block]]:
    scale = math.sqrt(FIRST_PIXELS / page.size)
    blocks = blocks_in(models.find_text(page, scale))
    if blocks:
        page = turned_back(page, angle_of_text(page, blocks))
        scale = WANTED_THICKNESS / usual_thickness(blocks)
    least, most = (math.sqrt(pixels / page.size) for pixels in (FEWEST_PIXELS, MOST_PIXELS))
    mask = models.find_text(page, min(max(scale, least), most) if blocks else most)
    page, mask = levelled(page, mask, blocks_in(mask))
    return page, blocks_in(mask)


def _stamps(slanted: list[Block], page: Grey) -> Iterator[tuple[Block, str]]:
    """Those that hold words. The others are more likely columns of single digits."""
    for block in slanted:
        line = block.cut_from(page)
        readings = [each for way in (line, line[::-1, ::-1]) if (each := models.read_line(way))]
        best = max(readings, key=lambda each: sum(c.confidence**4 for c in each), default=[])
        text = "".join(character.text for character in best).strip()
        if len(text) > 3 and np.mean([each.confidence for each in best]) > LEGIBLE:
            yield block, text


def _without(stamps: dict[Block, str], page: Grey, lines: list[Block], em: float) -> Grey:
    """The page without the ink of its stamps, but where that lies on other text."""
    if not stamps:
        return page
    stamped = np.zeros_like(page)
    for block in stamps:
        cv2.polylines(stamped, [block.outline], True, (1,), math.ceil(1.4 * block.thickness))
    return np.where(stamped > widened(covered_by(lines, page), em, em), np.uint8(WHITE), page)


def _words(
    page: Grey, dust: Grey, lines: list[Block], em: float, check_time: Callable[[], None]
) -> list[ReadWord]:
    mask = ink.ink_of(page, em) & written_area(lines, page, MARGIN * em)
    segments = segments_of(mask, lines, em)
    page = with_pale_marks(page, cv2.subtract(page, dust), segments, mask)
    mask |= ink.ink_of(page, em) & (dust > 0)
    usual = median([segment.em for segment in segments if segment.was_found] or [em])
    reader, words = LineReader(page, usual), []
    for segment in segments:
        check_time()
        for word in words_of(reader.read(segment), segment, mask):
            words.append(word if _is_text(word, segment, usual) else replace(word, text=""))
    return as_set(words, usual)


def _is_text(word: ReadWord, segment: Segment, usual_em: float) -> bool:
    """The reader also makes letters of a logo, a tick or a stain, but is seldom sure of them."""
    if not segment.was_found:
        return word.confidence > LEGIBLE and word.text.isascii()
    is_alone = (word.left, word.right) == (segment.left, segment.right)
    if not is_alone or len(word.text) > 3 or word.text.isdigit():
        return True
    return word.confidence > (LEGIBLE if word.em > LARGE * usual_em else GUESSED)
