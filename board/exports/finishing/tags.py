"""Takes the tags along when pages are copied to another PDF."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Name, Object, Stream

from .page_content import listed
from .tag_holders import member, twins
from .tag_roles import CELLS
from .tag_tree import Element, Mark, Whole, new_element, new_tree, read_tree, write_tree

# These stand for all that an element holds, so they could repeat a page that is left out.
_TEXTS = frozenset({"/ActualText", "/E", "/T"})
_PLAIN = frozenset({"/S", "/Alt", "/Lang"})
_MAX_DEPTH = 6  # Of an attribute's value.


class Tags:
    """The tags of a PDF, arranged so that those of a few pages are found without a search."""

    def __init__(self, source: pikepdf.Pdf) -> None:
        self.root, self.language = read_tree(source), source.Root.get("/Lang")
        self.pages = [page.obj for page in source.pages] if self.root else []
        # By page: its leaves, each with its place in the reading order.
        self.leaves: dict[int, list[tuple[int, Mark | Whole]]] = defaultdict(list)
        for place, leaf in enumerate(self.root.leaves() if self.root else ()):
            self.leaves[leaf.page].append((place, leaf))
        self._pages_of: dict[Element, set[int]] = {}

    def pages_of(self, element: Element) -> set[int]:
        if element not in self._pages_of:
            self._pages_of[element] = {leaf.page for leaf in element.leaves()}
        return self._pages_of[element]


def copy_tags(target: pikepdf.Pdf, parts: Sequence[tuple[Tags, Sequence[int]]]) -> None:
    """`target` has just these pages, in this order, and no tags yet."""
    runs, pages, classes = list(_runs(parts)), _Pages(target), Dictionary()
    tops = []
    for number, (tags, places) in enumerate(runs):
        leaves = [leaf for index in places for leaf in pages.leaves(tags, index, places[index])]
        if tags.root and tags.leaves:
            copy = _Copy(tags, tags.root, places, target, f"{number}-" if len(runs) > 1 else "")
            tops.append(copy.tree_for(leaves, classes))
    pages.remove_old_keys()
    if not tops:
        return
    # Pages without tags make the whole suspect, which tells a reader not to rely on the tags.
    target.Root.MarkInfo = Dictionary(Marked=True, Suspects=len(tops) < len(runs))
    if len(runs) > 1:
        for top in tops:
            top.role = "Part"
        tops = [new_element(target, "Document", tops)]
    root = new_tree(target).add(tops)
    root.obj.ClassMap = classes
    write_tree(target, root)


def _runs(parts: Sequence[tuple[Tags, Sequence[int]]]) -> Iterator[tuple[Tags, dict[int, int]]]:
    """Stretches of rising pages from one source, with the place of each page in the target."""
    place = 0
    for tags, indexes in parts:
        run: dict[int, int] = {}
        for index in indexes:
            if run and index <= next(reversed(run)):
                yield tags, run
                run = {}
            run[index], place = place, place + 1
        if run:
            yield tags, run


# Its place in the reading order, its parent in the source, and the leaf for the target.
_Leaf = tuple[int, Element, Mark | Whole]


class _Pages:
    """The pages of the target, which still have the keys that lead into their sources' tags."""

    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf, self._pages = pdf, [page.obj for page in pdf.pages]
        self._annotations: dict[tuple[int, int], Object] = {}
        self._copied: set[tuple[Tags, int]] = set()

    def leaves(self, tags: Tags, index: int, place: int) -> Iterator[_Leaf]:
        page = self._pages[place]
        annotations = self._annotations_by_key(page)
        if not tags.leaves:
            if "/StructParents" in page:
                del page["/StructParents"]
            return
        page.StructParents = 0  # Even without a leaf, it is a page of a tagged document.
        is_repeated, drawings = (tags, index) in self._copied, None
        self._copied.add((tags, index))
        for order, leaf in tags.leaves.get(index, ()):
            held = leaf.form if isinstance(leaf, Mark) else leaf.obj
            if isinstance(held, Stream):
                if drawings is None:
                    drawings = twins(tags.pages[index], page, self._pdf, is_repeated=is_repeated)
                if (held := drawings.get(held.objgen)) is None:
                    continue
            elif held is not None:
                key = held.get("/StructParent")
                if not isinstance(key, int) or (held := annotations.pop(key, None)) is None:
                    continue
            if isinstance(leaf, Mark):
                yield order, leaf.parent, Mark(place, leaf.number, held)
            elif held is not None:
                yield order, leaf.parent, Whole(place, held)

    def _annotations_by_key(self, page: Object) -> dict[int, Object]:
        own, by_key = [], dict[int, Object]()
        for annotation in listed(page.get("/Annots")):
            key = annotation.get("/StructParent") if isinstance(annotation, Dictionary) else None
            if isinstance(key, int):
                if not annotation.is_indirect or annotation.objgen in self._annotations:
                    annotation = self._pdf.make_indirect(Dictionary(dict(annotation.items())))
                    annotation.P = page
                by_key[key] = self._annotations[annotation.objgen] = annotation
            own.append(annotation)
        if by_key:
            page.Annots = Array(own)
        return by_key

    def remove_old_keys(self) -> None:
        for annotation in self._annotations.values():
            del annotation["/StructParent"]


class _Copy:
    """The elements that one run of pages needs. `prefix` keeps its names apart from the others'."""

    def __init__(
        self, tags: Tags, root: Element, places: dict[int, int], pdf: pikepdf.Pdf, prefix: str
    ) -> None:
        self._tags, self._root, self._places, self._pdf = tags, root, places, pdf
        self._prefix = prefix
        self._copies = {root: Element(Dictionary(), "Document")}
        self._with_attributes: list[tuple[Element, Object]] = []
        self._identifiers: set[bytes] = set()
        self._classes: set[str] = set()

    def tree_for(self, leaves: list[_Leaf], classes: Object) -> Element:
        """The classes that its elements belong to are added to `classes`."""
        for _, parent, leaf in sorted(leaves, key=lambda leaf: leaf[0]):
            self._with_ancestors(parent).add([leaf])
        shared: dict[bytes, Object] = {}  # The cells of a column have the same attributes.
        for element, attributes in self._with_attributes:
            if (written := attributes.unparse(resolved=True)) not in shared:
                shared[written] = self._pdf.make_indirect(self._attributes(attributes))
            element.obj["/A"] = shared[written]
        for name in self._classes:
            known = member(self._root.obj, "/ClassMap").get(name)
            classes[f"/{self._prefix}{name[1:]}"] = self._attributes(known)
        tops = self._copies[self._root].kids
        if len(tops) == 1 and isinstance(top := tops[0], Element) and top.role == "Document":
            top.name = ""
        else:
            top = new_element(self._pdf, "Document", tops)
        if isinstance(language := self._tags.language, pikepdf.String):
            top.obj.Lang = _plain(language)
        return top

    def _with_ancestors(self, element: Element) -> Element:
        missing, ancestor = [], element
        while ancestor not in self._copies:
            missing.append(ancestor)
            ancestor = ancestor.parent
        for each in reversed(missing):
            if each not in self._copies:
                self._copy(each)
            if each.role == "TR":  # Without its empty cells, the others would change columns.
                for cell in each.kids:
                    if isinstance(cell, Element) and cell.role in CELLS:
                        self._copy(cell)
        return self._copies[element]

    def _copy(self, element: Element) -> None:
        obj = self._pdf.make_indirect(Dictionary())
        copy = self._copies[element] = Element(obj, element.role, element.name)
        self._copies[element.parent].add([copy])
        for key, value in element.obj.items():
            if key in _PLAIN or (
                key in _TEXTS and self._tags.pages_of(element) <= self._places.keys()
            ):
                if (plain := _plain(value)) is not None:
                    obj[key] = plain
            elif key == "/A" and isinstance(value, Array | Dictionary):
                self._with_attributes.append((copy, value))
            elif key == "/ID" and isinstance(value, pikepdf.String):
                self._identifiers.add(bytes(value))
                obj[key] = self._renamed(value)
            elif key == "/C":
                names = [str(name) for name in listed(value) if isinstance(name, Name)]
                self._classes.update(names)
                obj[key] = Array(Name(f"/{self._prefix}{name[1:]}") for name in names)

    def _renamed(self, identifier: Object) -> Object:
        return pikepdf.String(self._prefix.encode() + bytes(identifier))

    def _attributes(self, attributes: Object | None) -> Object:
        copies = [_plain(each) for each in listed(attributes) if isinstance(each, Dictionary)]
        for copy in copies:
            if "/Headers" in copy:
                named = (it for it in listed(copy.Headers) if isinstance(it, pikepdf.String))
                copy.Headers = [self._renamed(it) for it in named if bytes(it) in self._identifiers]
        return Array(copies)


def _plain(value: Any, depth: int = 0) -> Any:
    """A copy that belongs to no file, without anything that could lead back into the source."""
    if isinstance(value, Name):
        return Object.parse(value.unparse(resolved=True))
    if isinstance(value, pikepdf.String):
        return pikepdf.String(bytes(value))
    if isinstance(value, Array) and depth < _MAX_DEPTH:
        return Array(_plain(item, depth + 1) for item in value)
    if isinstance(value, Dictionary) and depth < _MAX_DEPTH and not {"/P", "/Type"} & value.keys():
        members = ((key, _plain(item, depth + 1)) for key, item in value.items())
        return Dictionary({key: item for key, item in members if item is not None})
    return (
        Dictionary()
        if isinstance(value, Dictionary)
        else None
        if isinstance(value, Object)
        else value
    )
