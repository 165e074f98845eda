"""A PDF's tags as a tree of Python objects, which is read from the file and written back to it.

The leaves are what the pages show: marked stretches of their content, and whole objects such as
links. A file also has indexes that lead from the pages to the tags. Those are never read, and
always made anew.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Name, Object, Stream

from .page_content import listed
from .tag_roles import STANDARD_ROLES, standard_role

_MAX_MARK_NUMBER = 200_000


@dataclass(slots=True, eq=False)
class Mark:
    """The content that has this number (its MCID) on a page, or in a form that the page draws."""

    page: int
    number: int
    form: Object | None = None
    parent: "Element" = field(init=False, repr=False)


@dataclass(slots=True, eq=False)
class Whole:
    """An annotation, a picture or a form that is tagged as one thing."""

    page: int
    obj: Object
    parent: "Element" = field(init=False, repr=False)


@dataclass(slots=True, eq=False)
class Element:
    obj: Object
    role: str  # One of the standard roles.
    name: str = ""  # What the file calls the role, as it is written there.
    kids: list["Node"] = field(default_factory=list)
    parent: "Element" = field(init=False, repr=False)  # The root has none.

    def add(self, kids: Iterable["Node"], at: int | None = None) -> "Element":
        added, at = list(kids), len(self.kids) if at is None else at
        for kid in added:
            kid.parent = self
        self.kids[at:at] = added
        return self

    def replace_kids(self, kids: Iterable["Node"]) -> None:
        added, self.kids = list(kids), []
        self.add(added)

    def nodes(self) -> Iterator["Node"]:
        """All that is below it, in reading order. A node's kids may be changed when it is seen."""
        waiting = self.kids[::-1]
        while waiting:
            yield (node := waiting.pop())
            if isinstance(node, Element):
                waiting += node.kids[::-1]

    def elements(self) -> list["Element"]:
        return [node for node in self.nodes() if isinstance(node, Element)]

    def leaves(self) -> Iterator[Mark | Whole]:
        return (node for node in self.nodes() if not isinstance(node, Element))

    def text(self, key: str) -> str:
        return text_in(self.obj, key)


Node = Element | Mark | Whole
ROOT = "StructTreeRoot"


def text_in(dictionary: Object, key: str) -> str:
    value = dictionary.get(key)
    return str(value).strip("\0 \t\r\n") if isinstance(value, pikepdf.String) else ""


def new_element(pdf: pikepdf.Pdf, role: str, kids: Iterable[Node] = ()) -> Element:
    return Element(pdf.make_indirect(Dictionary()), role).add(kids)


def new_tree(pdf: pikepdf.Pdf) -> Element:
    return Element(pdf.make_indirect(Dictionary()), ROOT)


def read_tree(pdf: pikepdf.Pdf) -> Element | None:
    """Whatever is malformed, is named twice or lies on no page is left out."""
    if not isinstance(top := pdf.Root.get("/StructTreeRoot"), Dictionary):
        return None
    indexes = {page.obj.objgen: index for index, page in enumerate(pdf.pages)}
    role_map, roles = top.get("/RoleMap"), dict[str, str]()
    root = Element(top if top.is_indirect else pdf.make_indirect(top), ROOT)
    seen = {root.obj.objgen}
    waiting: list[tuple[Element, int | None]] = [(root, 0 if len(indexes) == 1 else None)]
    while waiting:
        element, own_page = waiting.pop()
        kids: list[Node] = []
        for kid in listed(element.obj.get("/K")):
            if isinstance(kid, int):
                kids += _marks(own_page, kid, None)
            if not isinstance(kid, Dictionary):
                continue
            holder = kid.get("/Pg")
            page = indexes.get(holder.objgen) if isinstance(holder, Dictionary) else own_page
            if isinstance(role := kid.get("/S"), Name):
                kid = kid if kid.is_indirect else pdf.make_indirect(kid)
                if kid.objgen not in seen:
                    seen.add(kid.objgen)
                    if (name := role.unparse().decode()[1:]) not in roles:
                        roles[name] = standard_role(role, role_map)
                    kids.append(child := Element(kid, roles[name], name))
                    waiting.append((child, page))
            elif isinstance(obj := kid.get("/Obj"), Dictionary | Stream):
                kids += [Whole(page, obj)] if page is not None and obj.is_indirect else []
            else:
                kids += _marks(page, kid.get("/MCID"), kid.get("/Stm"))
        element.add(kid for kid in kids if element is not root or isinstance(kid, Element))
    return root


def _marks(page: int | None, number: object, form: object) -> list[Mark]:
    if page is None or type(number) is not int or not 0 <= number <= _MAX_MARK_NUMBER:
        return []
    return [Mark(page, number, form if isinstance(form, Stream) else None)]


@cache
def _standard_name(role: str) -> Name:
    return Name(f"/{role}")


def write_tree(pdf: pikepdf.Pdf, root: Element) -> None:
    """A page that has the key /StructParents keeps it, even if nothing on it is tagged."""
    pages = [page.obj for page in pdf.pages]
    parents = _Parents(page for page in pages if "/StructParents" in page)
    roles, by_id = dict[str, str](), dict[bytes, Object]()
    for element in root.elements():
        obj, name = element.obj, element.name
        is_custom = name and name not in STANDARD_ROLES
        if name != element.role and not (
            is_custom and roles.setdefault(name, element.role) == element.role
        ):
            obj["/S"] = _standard_name(element.role)
        obj["/P"] = element.parent.obj
        _write_kids(element, pages, parents)
        if isinstance(identifier := obj.get("/ID"), pikepdf.String):
            by_id.setdefault(bytes(identifier), obj)
    top = root.obj
    top.Type = Name.StructTreeRoot
    top.K = Array([kid.obj for kid in root.kids if isinstance(kid, Element)])
    numbers = parents.numbered(pdf)
    top.ParentTree = pdf.make_indirect(Dictionary(Nums=Array(numbers)))
    top.ParentTreeNextKey = len(numbers) // 2
    pairs = "".join(f"/{name} /{role} " for name, role in roles.items())
    top.RoleMap = Object.parse(f"<<{pairs}>>".encode())
    names = [part for key in sorted(by_id) for part in (pikepdf.String(key), by_id[key])]
    top.IDTree = pdf.make_indirect(Dictionary(Names=Array(names)))
    pdf.Root.StructTreeRoot = top


class _Parents:
    """The index that gives the element for each mark of a page or a form, and for each whole."""

    def __init__(self, pages: Iterable[Object]) -> None:
        self._of_marks = {page.objgen: (page, dict[int, Object]()) for page in pages}
        self.of_wholes: list[tuple[Object, Object]] = []

    def add_mark(self, holder: Object, number: int, element: Object) -> None:
        if (key := holder.objgen) not in self._of_marks:
            self._of_marks[key] = holder, {}
        self._of_marks[key][1][number] = element

    def numbered(self, pdf: pikepdf.Pdf) -> list[Any]:
        keys, numbers = count(), list[Any]()
        for holder, elements in self._of_marks.values():
            holder["/StructParents"] = key = next(keys)
            in_order = [elements.get(number) for number in range(max(elements, default=-1) + 1)]
            numbers += key, pdf.make_indirect(Array(in_order))
        for whole, element in self.of_wholes:
            whole["/StructParent"] = key = next(keys)
            numbers += key, element
        return numbers


def _write_kids(element: Element, pages: Sequence[Object], parents: _Parents) -> None:
    obj, own_page, kids = element.obj, None, list[Any]()
    for kid in element.kids:
        if isinstance(kid, Element):
            kids.append(kid.obj)
            continue
        page = pages[kid.page]
        if own_page is None:
            obj["/Pg"], own_page = page, kid.page
        if isinstance(kid, Whole):
            parents.of_wholes.append((kid.obj, obj))
            kids.append(Dictionary(Type=Name.OBJR, Pg=page, Obj=kid.obj))
            continue
        parents.add_mark(page if kid.form is None else kid.form, kid.number, obj)
        if kid.form is not None:
            kids.append(Dictionary(Type=Name.MCR, Pg=page, MCID=kid.number, Stm=kid.form))
        elif kid.page != own_page:
            kids.append(Dictionary(Type=Name.MCR, Pg=page, MCID=kid.number))
        else:
            kids.append(kid.number)
    obj["/K"] = kids[0] if len(kids) == 1 else Array(kids)
