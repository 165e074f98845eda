"""Takes from each drawing's resources those that it does not use.

Pages may share one list of resources, and a page that is copied would take all of them along. qpdf
sorts out only fonts and XObjects, but a pattern or a soft mask can hold a page's content as well.
"""

import re
from collections.abc import Iterator
from typing import Any

import pikepdf
from pikepdf import Dictionary, Name, Object, Stream

from .page_content import inherited, items, member

_KINDS = ("/XObject", "/Font", "/Pattern", "/Shading", "/ExtGState", "/Properties")
# This also finds what only looks like a name, in a text, which at worst keeps a resource too many.
_NAME = re.compile(rb"/[^\0\t\n\f\r /\[\]<>(){}%]*")
_ESCAPE = re.compile(rb"#([0-9A-Fa-f]{2})")


def remove_unused(pdf: pikepdf.Pdf) -> None:
    pruning = _Pruning()
    for page in pdf.pages:
        contents = page.obj.get("/Contents")
        pruning.prune(page.obj, inherited(page.obj, "/Resources"), items(contents) or [contents])
        for annotation in items(page.obj.get("/Annots")):
            for look in _values(member(annotation, "/AP")):
                for drawing in _values(look) or [look]:
                    pruning.borrowed_by(drawing)


class _Pruning:
    def __init__(self) -> None:
        self._borrowed: dict[tuple[int, int], set[bytes]] = {}

    def prune(self, holder: Object, resources: object, contents: list[Object]) -> set[bytes]:
        """Gives the names that its resources lack, which a viewer seeks in those around it."""
        names = {name for each in contents if isinstance(each, Stream) for name in _names(each)}
        if not isinstance(resources, Dictionary):
            return names
        kinds = {kind: it for kind in _KINDS if isinstance(it := resources.get(kind), Dictionary)}
        kept, lacking, waiting = {kind: Dictionary() for kind in kinds}, set(), list(names)
        for name in waiting:
            key: Any = Object.parse(b"/" + b"".join(b"#%02x" % byte for byte in name[1:] if byte))
            if not (having := [kind for kind in kinds if key in kinds[kind]]):
                lacking.add(name)
            for kind in having:
                kept[kind][key] = resource = kinds[kind][key]
                waiting += (further := self.borrowed_by(resource) - names)
                names |= further
        holder.Resources = resources.copy()
        for kind, listed in kept.items():
            holder.Resources[kind] = listed
        return lacking

    def borrowed_by(self, resource: object) -> set[bytes]:
        """Prunes a resource that is a drawing itself, and gives the names that it lacks."""
        mask = member(resource, "/SMask", "/G")
        holder = resource if mask is None else mask
        contents: list[Object]
        if isinstance(holder, Stream) and holder.get("/Subtype") != Name.Image:
            contents = [holder] if "/BBox" in holder and "/ShadingType" not in holder else []
        else:
            contents = _values(member(holder, "/CharProcs"))
        if not (contents and isinstance(holder, Object)):
            return set()
        if not holder.is_indirect or holder.objgen not in self._borrowed:
            self._borrowed[holder.objgen] = set()  # It may name itself.
            self._borrowed[holder.objgen] = self.prune(holder, holder.get("/Resources"), contents)
        return self._borrowed[holder.objgen]


def _values(dictionary: object) -> list[Object]:
    return list(dictionary.values()) if isinstance(dictionary, Dictionary) else []


def _names(stream: Stream) -> Iterator[bytes]:
    data = stream.read_bytes(pikepdf.StreamDecodeLevel.specialized)
    for name in {found[0] for found in _NAME.finditer(data)}:
        yield _ESCAPE.sub(lambda escape: bytes.fromhex(escape[1].decode()), name)
