"""Puts links, fields and comments into the tags, each with a description."""

from collections.abc import Mapping

import pikepdf
from pikepdf import Array, Dictionary, Name, Object

from ..page_content import listed
from ..tag_holders import member
from ..tag_tree import Element, Mark, Node, Whole, new_element, text_in
from .elements import Attributes, description
from .findings import Findings
from .placing import add_after

_HIDDEN = 2
_MAX_FIELD_DEPTH = 50
_MAX_DESCRIPTION = 500
_ROLES = {"/Link": "Link", "/Widget": "Form"}
# What these are is all that there is to say of them.
_KINDS = {
    "/Highlight": "Highlight",
    "/Underline": "Underline",
    "/Squiggly": "Underline",
    "/StrikeOut": "Deletion",
    "/Caret": "Insertion",
    "/Text": "Note",
    "/Popup": "Note",
    "/FileAttachment": "Attached file",
}
_UNDESCRIBED = (
    "An annotation of the kind {} on {{pages}} has no description. Give it a comment, or remove it."
)
_UNSUPPORTED = "An annotation of the kind {} on {{pages}} cannot be made accessible. Remove it."
_BY_NAME = "A form field on {pages} has no description, so its name is read in the place of one."


class Annotations:
    def __init__(
        self, pdf: pikepdf.Pdf, top: Element, texts: Mapping[Mark, str], findings: Findings
    ) -> None:
        self._pdf, self._top, self._texts, self._findings = pdf, top, texts, findings

    def tag(self, attributes: Attributes) -> None:
        stated = {it.obj.objgen: it for it in self._top.leaves() if isinstance(it, Whole)}
        last_leaves = {it.page: it for it in self._top.leaves() if isinstance(it, Mark)}
        kept, seen = set[Whole](), set[tuple[int, int]]()
        last: Node | None = None
        for index, page in enumerate(self._pdf.pages):
            added = []
            for annotation in self._own_annotations(page.obj, seen):
                if (whole := stated.get(annotation.objgen)) is None:
                    whole = Whole(index, annotation)
                    added.append(new_element(self._pdf, _role(annotation), [whole]))
                whole.page = index
                kept.add(whole)
                self._describe(whole)
            add_after(last := last_leaves.get(index, last), added, self._top)
            last = added[-1] if added else last
        for element in (self._top, *self._top.elements()):
            element.kids = [it for it in element.kids if not isinstance(it, Whole) or it in kept]
            if element.role == "Form" and "/Role" not in attributes.of(element, "/PrintField"):
                is_field = len(element.kids) == 1 and isinstance(element.kids[0], Whole)
                element.role = "Form" if is_field else "Div"

    def _own_annotations(self, page: Object, seen: set[tuple[int, int]]) -> list[Object]:
        """Those that must be tagged. One that an earlier page has too is copied."""
        own = []
        for annotation in listed(page.get("/Annots")):
            if isinstance(annotation, Dictionary):
                if not annotation.is_indirect or annotation.objgen in seen:
                    annotation = self._pdf.make_indirect(Dictionary(dict(annotation.items())))
                if "/StructParent" in annotation:
                    del annotation["/StructParent"]
                seen.add(annotation.objgen)
                own.append(annotation)
        if "/Annots" in page:
            page.Annots, page.Tabs = Array(own), Name.S
        return [it for it in own if it.get("/Subtype") != "/PrinterMark" and not _is_hidden(it)]

    def _describe(self, whole: Whole) -> None:
        annotation, role, holder = whole.obj, _role(whole.obj), whole.parent
        if role == "Link" and not text_in(annotation, "/Contents"):
            words = self._words(holder) if holder.role == "Link" else ""
            address = text_in(member(annotation, "/A"), "/URI")
            annotation.Contents = (words or address or "Link")[:_MAX_DESCRIPTION]
        if holder.role != role or (role == "Form" and len(holder.kids) > 1):
            at, text = holder.kids.index(whole), holder.text("/Alt")
            holder.kids.pop(at)
            holder.add([new_element(self._pdf, role, [whole])], at)
            holder = whole.parent
            if text and role != "Link":
                holder.obj.Alt = text
        kind = annotation.get("/Subtype")
        name = kind.unparse().decode() if isinstance(kind, Name) else "/?"
        if name in ("/TrapNet", "/Screen"):
            self._findings.refuse(_UNSUPPORTED.format(name[1:]), whole.page)
        elif role == "Form" and not holder.text("/Alt"):
            if not (text := _inherited(annotation, "/TU")):
                self._findings.assume(_BY_NAME, whole.page)
            holder.obj.Alt = text or _inherited(annotation, "/T") or "Field"
        elif role == "Annot" and not (text_in(annotation, "/Contents") or holder.text("/Alt")):
            if name in _KINDS:
                holder.obj.Alt = _KINDS[name]
            else:
                self._findings.refuse(_UNDESCRIBED.format(name[1:]), whole.page)

    def _words(self, link: Element) -> str:
        return description(link) or words_of(link, self._texts)


def words_of(element: Element, texts: Mapping[Mark, str]) -> str:
    """What a screen reader reads of it."""
    words, waiting = [], element.kids[::-1]
    while waiting:
        if isinstance(node := waiting.pop(), Mark):
            words.append(texts.get(node, ""))
        elif isinstance(node, Element) and (described := description(node)):
            words.append(f" {described} ")
        elif isinstance(node, Element):
            waiting += node.kids[::-1]
    return " ".join("".join(words).split())


def _role(annotation: Object) -> str:
    kind = annotation.get("/Subtype")
    return next((role for name, role in _ROLES.items() if kind == name), "Annot")


def _is_hidden(annotation: Object) -> bool:
    return isinstance(flags := annotation.get("/F"), int) and bool(flags & _HIDDEN)


def _inherited(field: Object, key: str) -> str:
    for _ in range(_MAX_FIELD_DEPTH):
        if (text := text_in(field, key)) or "/Parent" not in field:
            return text
        field = member(field, "/Parent")
    return ""
