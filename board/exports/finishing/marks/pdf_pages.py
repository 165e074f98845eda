"""Makes a drawing of a page of another PDF, such as a letterhead."""

import pikepdf
from pikepdf import Array, Dictionary, Name, Stream

from ..batch import Batch
from ..damage import blaming
from ..flattening import flatten_pages
from ..opening import open_upload
from ..page_content import (
    Instruction,
    balanced,
    inherited,
    instructions_of,
    items,
    member,
    new_form,
)
from .placement import Drawing, View


class PdfPage:
    def __init__(self, path: str, number: int, batch: Batch) -> None:
        # What happens to this file's signature, say, is nothing to the owner of the result.
        aside = Batch([], {}, sources=batch.sources)
        named = open_upload(path, batch.assets[path], aside)
        if number > len(named.pdf.pages):
            raise named.no_page(number)
        pdf, page = named.pdf, named.pdf.pages[number - 1]
        with blaming(path):
            flatten_pages(named, [page], batch)
            view = View.of(page)
            content = pikepdf.unparse_content_stream(
                [*map(_untagged, balanced(instructions_of(page)))]
            )
            resources = inherited(page.obj, "/Resources") or Dictionary()
            form = new_form(pdf, content, view.to_page.transform(view.box), resources)
            form.Matrix = view.to_page.inverse().as_array()
            for stream in (each for each in pdf.objects if isinstance(each, Stream)):
                for key in {"/StructParent", "/StructParents"} & stream.keys():
                    del stream[key]
            self._layers = _layers(pdf)
        self.drawing = Drawing("page", form, view.width, view.height)

    def add_layers(self, pdf: pikepdf.Pdf) -> None:
        """A layer that is switched off would be shown by a PDF that does not list it."""
        for layer, is_off in self._layers:
            if not isinstance(member(pdf.Root, "/OCProperties", "/D"), Dictionary):
                pdf.Root.OCProperties = Dictionary(OCGs=[], D=Dictionary(Name="Default"))
            listing, copy = pdf.Root.OCProperties, pdf.copy_foreign(layer)
            listing.OCGs = Array([*items(listing.get("/OCGs")), copy])
            state = "/OFF" if is_off else "/ON"
            listing.D[state] = Array([*items(listing.D.get(state)), copy])


def _layers(pdf: pikepdf.Pdf) -> list[tuple[pikepdf.Object, bool]]:
    """Each with whether it is switched off."""
    listing = pdf.Root.get("/OCProperties")

    def is_off(layer: pikepdf.Object) -> bool:
        def is_under(state: str) -> bool:
            listed = items(member(listing, "/D", state))
            return any(isinstance(it, Dictionary) and it.objgen == layer.objgen for it in listed)

        starts_off = member(listing, "/D", "/BaseState") == Name.OFF
        return is_under("/OFF") or (starts_off and not is_under("/ON"))

    layers = items(member(listing, "/OCGs"))
    return [(it, is_off(it)) for it in layers if isinstance(it, Dictionary) and it.is_indirect]


def _untagged(instruction: Instruction) -> Instruction:
    """Its tags belong to its own file, and would be taken for those of the page that it is on."""
    if str(instruction.operator) == "BDC" and instruction.operands[0] != Name.OC:
        properties = instruction.operands[-1]
        if isinstance(properties, Name) or member(properties, "/MCID") is not None:
            return pikepdf.ContentStreamInstruction([Name.Span], pikepdf.Operator("BMC"))
    return instruction
