"""Gives all that a page draws its place: text in the tags, and decoration outside them."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator

import pikepdf

from ..page_content import rectangle
from ..tag_roles import GROUPS, HOLD_NO_CONTENT
from ..tag_tree import Element, Mark, Node, Whole, new_element
from .content import read_page
from .drawings import Stretch
from .elements import ancestors, is_described
from .findings import Findings
from .reading import PageContent, Reading

_PLAIN_CURVES = 24  # A rounded frame has 8 or 16. A logo, or a word in outlines, has more.
_LINE_SPACING = 1.7  # In sizes of the font. A wider gap begins a paragraph.
_LETTER_WIDTH = 0.7
_HOLD_SHAPES = frozenset({"Figure", "Formula", "Form", "Lbl"})
_UNTAGGED = (
    "The text on {pages} had no tags, and was tagged as paragraphs in the order in which it is "
    "drawn. Its headings, tables and reading order are not known, and its lines and shapes were "
    "taken for decoration."
)
_LEFT_OUT = "Text on {pages} was missing from the tags, and was added where it seems to belong."
_DECORATION = "A picture on {pages} is not tagged as one, and was taken for decoration."
_OUTSIDE = "A drawing on {pages} comes from another file. Put it into the PDF itself."


class Placing:
    """After `run`, the leaves of the tags are just what the pages have, but for annotations."""

    def __init__(
        self, pdf: pikepdf.Pdf, top: Element, findings: Findings, is_printed: bool
    ) -> None:
        self._pdf, self._top, self._findings, self._is_printed = pdf, top, findings, is_printed
        self.reading = Reading(pdf)
        self.texts: dict[Mark, str] = {}
        self.with_shapes: set[Mark] = set()  # Or pictures.
        self._kept: set[Mark] = set()

    def run(self) -> None:
        leaves = defaultdict[int, list[Mark | Whole]](list)
        for leaf in self._top.leaves():
            leaves[leaf.page].append(leaf)
        last: Node | None = None
        for index, page in enumerate(self._pdf.pages):
            own = leaves.get(index, [])
            read_page(page, content := PageContent(self.reading, page, index, own))
            for whole, stretch in content.drawn_wholes:
                whole.parent.add([stretch.tag(whole.parent.role)], whole.parent.kids.index(whole))
            if content.has_outside_content:
                self._findings.refuse(_OUTSIDE, index)
            # A page of a tagged document that has nothing but decoration.
            is_bare = bool(leaves) and "/StructParents" in page.obj and not _has_text(content)
            if self._is_printed or content.found or content.drawn_wholes or is_bare:
                added = self._complete(content, last)
            else:
                added = self._add_after(last, list(self._blocks_of_untagged(content)))
            last = own[-1] if content.found else added or last
            self._remember(content)
            content.store()
        for element in (self._top, *self._top.elements()):
            element.kids = [
                kid for kid in element.kids if not isinstance(kid, Mark) or kid in self._kept
            ]

    def _remember(self, content: PageContent) -> None:
        for stretch in content.stretches:
            if mark := stretch.mark:
                self._kept.add(mark)
                if stretch.texts:
                    self.texts[mark] = stretch.text
                if (
                    stretch.has_picture
                    or stretch.curves
                    or not (stretch.texts or stretch.holds_marks)
                ):
                    self.with_shapes.add(mark)

    def _blocks_of_untagged(self, content: PageContent) -> Iterator[Element]:
        """A picture becomes a figure without a description, which is refused later."""
        has_text = _has_text(content)
        lines: list[Stretch] = []
        for stretch in content.stretches:
            if stretch.texts:
                if lines and not _goes_on(lines[-1], stretch):
                    yield self._paragraph(lines)
                    lines = []
                lines.append(stretch)
                self._findings.assume(_UNTAGGED, content.index)
            elif stretch.has_picture or stretch.curves > (_PLAIN_CURVES if has_text else 0):
                yield new_element(self._pdf, "Figure", [stretch.tag("Figure")])
            else:
                stretch.make_artifact()
        if lines:
            yield self._paragraph(lines)

    def _paragraph(self, lines: list[Stretch]) -> Element:
        return new_element(self._pdf, "P", [line.tag("P") for line in lines])

    def _complete(self, content: PageContent, last: Node | None) -> Node | None:
        """Whoever tagged the page left these shapes out on purpose, but never a text."""
        texts = []
        for stretch in content.stretches:
            if stretch.mark:
                self._check_tagged(stretch, stretch.mark)
            elif content.is_in_margin(stretch):
                stretch.make_artifact(is_pagination=True)
                continue
            elif not _is_worth_reading(stretch.text):
                if stretch.has_picture and not self._is_printed:
                    self._findings.assume(_DECORATION, content.index)
                stretch.make_artifact()
                continue
            if stretch.texts:
                texts.append(stretch)
        _fill_empty_links(content, texts)
        return self._add_left_out(texts, last)

    def _add_left_out(self, texts: list[Stretch], last: Node | None) -> Node | None:
        """Tag those of the texts that have no tag, each beside its neighbour."""
        tagged = [stretch for stretch in reversed(texts) if stretch.mark]
        before: Stretch | None = None
        paragraph: Element | None = None
        for stretch in texts:
            if tagged and stretch is tagged[-1]:
                last, paragraph = tagged.pop().mark, None
            elif before and paragraph and _goes_on(before, stretch):
                paragraph.add([stretch.tag("P")])
            else:
                if not self._is_printed:
                    self._findings.assume(_LEFT_OUT, stretch.page)
                paragraph = None
                if not self._add_to_line(stretch, before, tagged[-1] if tagged else None):
                    last = self._add_after(last, [paragraph := self._paragraph([stretch])])
            before = stretch
        return last

    def _check_tagged(self, stretch: Stretch, mark: Mark) -> None:
        """A browser tags an element's background and borders as if they were its content."""
        if stretch.texts or stretch.holds_marks or is_described(mark):
            return
        if mark.parent.role in _HOLD_SHAPES or (
            not self._is_printed and any(each.role in _HOLD_SHAPES for each in ancestors(mark))
        ):
            return
        if stretch.has_picture and not self._is_printed:
            self._findings.assume(_DECORATION, stretch.page)
        if self._is_printed or stretch.has_picture or mark.parent.role in HOLD_NO_CONTENT:
            stretch.make_artifact()

    def _add_to_line(self, stretch: Stretch, before: Stretch | None, after: Stretch | None) -> bool:
        """Such as a text that CSS puts before or after an element's own."""
        if not (place := stretch.place):
            return False
        reach = place.size * (_LETTER_WIDTH * len(stretch.text) + 1)
        if after and not (after.place and abs(after.place.x - place.x) <= reach):
            after = None
        for neighbour, offset in ((after, 0), (before, 1)):
            if not (neighbour and neighbour.place and (mark := neighbour.mark)):
                continue
            if place.shares_line(neighbour.place) and not is_described(mark):
                mark.parent.add([stretch.tag("Span")], mark.parent.kids.index(mark) + offset)
                return True
        return False

    def _add_after(self, last: Node | None, blocks: list[Element]) -> Node | None:
        add_after(last, blocks, self._top)
        return blocks[-1] if blocks else None


def add_after(last: Node | None, blocks: list[Element], top: Element) -> None:
    """Put them after the paragraph, list or table that `last` is in, or else at the very top."""
    if last is None:
        top.add(blocks, 0)
        return
    # The outermost one that is no mere group, or whose group ends with it.
    for ancestor in list(ancestors(last)):
        is_whole = ancestor.role not in (*GROUPS, "NonStruct") or ancestor.text("/Alt")
        if ancestor is not top and (is_whole or ancestor.kids[-1] is last):
            last = ancestor
    holder = last.parent
    holder.add(blocks, None if holder.kids[-1] is last else holder.kids.index(last) + 1)


def _fill_empty_links(content: PageContent, texts: list[Stretch]) -> None:
    """CSS can make all the text of a link, as in a table of contents. It lies within the link."""
    untagged = [(it.place, it) for it in texts if it.place and not it.mark]
    if not untagged:
        return
    areas = [
        (area, whole.parent)
        for whole in content.wholes.values()
        if whole.parent.role == "Link" and (area := rectangle(whole.obj.get("/Rect")))
        if all(isinstance(kid, Whole) for kid in whole.parent.kids)
    ]
    for place, stretch in sorted(untagged, key=lambda it: (-round(it[0].y / 3), it[0].x)):
        x, y = place.x + place.size / 4, place.y + place.size / 4
        for area, link in areas:
            if area.llx <= x <= area.urx and area.lly <= y <= area.ury:
                stretch.texts.append(" ")
                link.add([stretch.tag("Link")])
                break


def _has_text(content: PageContent) -> bool:
    return any(stretch.texts for stretch in content.stretches)


def _goes_on(line: Stretch, following: Stretch) -> bool:
    """Whether two lines are of one paragraph."""
    if not (line.place and following.place):
        return False
    above, below = line.place, following.place
    is_alike = abs(above.size - below.size) <= 0.1 * above.size
    is_next = 0 < above.line - below.line <= _LINE_SPACING * above.size
    return above.shares_line(below) or (is_alike and is_next)


def _is_worth_reading(text: str) -> bool:
    """Not so a row of dots that leads to a page number, or the sign of a font of icons."""
    signs = "".join(text.split())
    is_leader = len(signs) > 3 and not signs.strip(".·…_")
    return bool(text) and not is_leader and any(unicodedata.category(it) != "Co" for it in text)
