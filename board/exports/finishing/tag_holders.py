"""Finds and copies the forms that hold tagged content. A form is a drawing that pages can share."""

import pikepdf
from pikepdf import Dictionary, Object, Stream


def member(holder: Object, *keys: str) -> Object:
    """The dictionary at the end of the keys, or an empty one."""
    for key in keys:
        if not isinstance(inner := holder.get(key), Dictionary | Stream):
            return Dictionary()
        holder = inner
    return holder


def is_form(thing: object) -> bool:
    return isinstance(thing, Stream) and thing.get("/Subtype") == "/Form"


def copy_of_form(pdf: pikepdf.Pdf, form: Object) -> Object:
    own = ("/Length", "/Filter", "/DecodeParms", "/StructParents", "/StructParent")
    entries = {key: value for key, value in form.items() if key not in own}
    return pdf.make_stream(form.read_bytes(), Dictionary(entries))


def own_drawings(holder: Object) -> Object:
    """The forms and pictures of a page or a form, in a dictionary that it shares with no other."""
    resources = Dictionary(dict(member(holder, "/Resources").items()))
    resources.XObject = Dictionary(dict(member(resources, "/XObject").items()))
    holder.Resources = resources
    return member(holder, "/Resources", "/XObject")


def twins(
    source: Object, copy: Object, pdf: pikepdf.Pdf, *, is_repeated: bool
) -> dict[tuple[int, int], Object]:
    """For each form and picture of a page, the one that a copy of the page has in its place.

    A page that is repeated gets forms of its own, as tagged content can be drawn only once.
    """
    found: dict[tuple[int, int], Object] = {}
    waiting = [(source, copy)]
    while waiting:
        source, copy = waiting.pop()
        copied = own_drawings(copy) if is_repeated else member(copy, "/Resources", "/XObject")
        for name, drawing in member(source, "/Resources", "/XObject").items():
            if not isinstance(drawing, Stream) or drawing.objgen in found or name not in copied:
                continue
            if is_repeated and is_form(drawing):
                copied[name] = copy_of_form(pdf, copied[name])
            found[drawing.objgen] = copied[name]
            if is_form(drawing) and "/Resources" in drawing:
                waiting.append((drawing, copied[name]))
    return found


def keep_tagged_forms(old: Object, new: Object) -> None:
    """A page was printed again and has `new` resources. Its tags still point to the `old` forms."""
    for (old_forms, old_name), (forms, name) in zip(_tagged(old), _tagged(new), strict=False):
        forms[name] = old_forms[old_name]


def _tagged(resources: Object) -> list[tuple[Object, str]]:
    """The outermost forms that have tags. Chromium numbers them as it draws them."""
    places, forms = list[tuple[Object, str]](), member(resources, "/XObject")
    for name in sorted(forms.keys(), key=lambda name: (len(name), name)):
        if "/StructParents" in forms[name]:
            places.append((forms, name))
        elif is_form(forms[name]):
            places += _tagged(member(forms[name], "/Resources"))
    return places
