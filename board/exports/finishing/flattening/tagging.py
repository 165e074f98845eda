"""Keeps the tags of a PDF true when an annotation becomes a part of its page."""

import pikepdf
from pikepdf import Array, Dictionary, Name, Object

from ..page_content import items, member


class Tags:
    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf = pdf
        tree = member(pdf.Root, "/StructTreeRoot", "/ParentTree")
        self._parents: pikepdf.NumberTree | None = None
        if isinstance(tree, Dictionary):
            self._parents = pikepdf.NumberTree(pdf.make_indirect(tree))
            pdf.Root.StructTreeRoot.ParentTree = self._parents.obj

    def replace(self, annotation: Object, page: pikepdf.Page, content: str) -> str:
        """The content, marked so that it takes the annotation's place among the tags."""
        element, key = None, annotation.get_int("/StructParent")
        if self._parents is not None and key is not None and key in self._parents:
            element = self._parents[key]
            del self._parents[key]
        if not isinstance(element, Dictionary):
            return content and f"/Artifact BMC\n{content}EMC\n"
        kids = items(element.get("/K")) or [element.get("/K")]
        kids = [kid for kid in kids if kid is not None and not _points_to(kid, annotation)]
        if content:
            number = self._add_to_page(page, element)
            kids.append(Dictionary(Type=Name.MCR, Pg=page.obj, MCID=number))
            content = f"/Span <</MCID {number}>> BDC\n{content}EMC\n"
        element.K = Array(kids)
        if element.get("/S") in (Name.Form, Name.Annot):  # Each of them must hold an annotation.
            element.S = Name.Span
        return content

    def _add_to_page(self, page: pikepdf.Page, element: Object) -> int:
        """The number that the element's content gets on that page."""
        assert self._parents is not None
        key = page.obj.get_int("/StructParents")
        if key is None or key not in self._parents:
            root = self._pdf.Root.StructTreeRoot
            key = max(root.get_int("/ParentTreeNextKey", 0), max(self._parents, default=0) + 1)
            page.obj.StructParents, root.ParentTreeNextKey = key, key + 1
            self._parents[key] = self._pdf.make_indirect(Array())
        elements = self._parents[key]
        elements.append(element)
        return len(elements) - 1


def _points_to(kid: object, annotation: Object) -> bool:
    target = member(kid, "/Obj")
    return isinstance(target, Dictionary) and target.objgen == annotation.objgen
