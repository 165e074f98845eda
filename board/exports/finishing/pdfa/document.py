"""The rules for the document as a whole, its layers and the size of its pages."""

from collections.abc import Iterator

from pikepdf import Array, Dictionary, Name, Object, String

from ..page_content import listed
from .actions import SCRIPTS_LOST
from .review import ONLY_LATER_LEVELS, Review, dictionary_in, number

_MIN_SIDE, _MAX_SIDE = 3, 14_400  # In points.


def check_catalog(review: Review) -> None:
    root = review.pdf.Root
    review.remove(root, "/Version", "/Extensions", "/Requirements", "/DSS")
    names = dictionary_in(root, "/Names")
    review.remove(names, "/JavaScript", "/AlternatePresentations", loss=SCRIPTS_LOST)
    if "/OCProperties" in root:
        check = _check_single_layer if review.is_part_1 else _check_layers
        check(dictionary_in(root, "/OCProperties"), review)


def check_page(page: Object, review: Review) -> None:
    review.remove(page, "/PresSteps", "/OutputIntents")
    if review.is_part_1:
        if number(page.get("/UserUnit"), 1) != 1:
            review.fault(f"the page has a unit of its own{ONLY_LATER_LEVELS}")
        return
    for key in ("/MediaBox", "/CropBox", "/BleedBox", "/TrimBox", "/ArtBox"):
        if len(box := [number(each) for each in listed(page.get(key))]) != 4:
            continue
        sides = abs(box[2] - box[0]), abs(box[3] - box[1])
        if min(sides) >= _MIN_SIDE and max(sides) <= _MAX_SIDE:
            continue
        if key not in ("/MediaBox", "/CropBox"):
            review.remove(page, key)
        elif min(sides) < _MIN_SIDE:
            review.fault("a side of the page is shorter than 3 points, the least that PDF/A allows")
        else:
            review.fault(f"the page is longer than the 5,080 mm that PDF/A-{review.level} allows")


def _check_single_layer(layers: Object, review: Review) -> None:
    """Part 1 has no layers, and a PDF that shows all of them looks the same without."""
    default = dictionary_in(layers, "/D")
    hides = listed(default.get("/OFF")) or default.get("/BaseState") == Name.OFF
    if hides or listed(default.get("/AS")) or any(map(_has_condition, review.pdf.objects)):
        review.fault(f"some layers can be hidden{ONLY_LATER_LEVELS}")
    review.remove(review.pdf.Root, "/OCProperties")


def _has_condition(thing: object) -> bool:
    if not isinstance(thing, Dictionary) or thing.get("/Type") != Name.OCMD:
        return False
    return "/VE" in thing or thing.get("/P") in (Name.AllOff, Name.AnyOff)


def _check_layers(layers: Object, review: Review) -> None:
    every = [each for each in listed(layers.get("/OCGs")) if isinstance(each, Dictionary)]
    for count, layer in enumerate(every, 1):
        if not isinstance(layer.get("/Name"), String):
            review.put(layer, "/Name", f"Layer {count}")
    names: set[str] = set()
    for count, view in enumerate([layers.get("/D"), *listed(layers.get("/Configs"))], 1):
        if not isinstance(view, Dictionary):
            continue
        name = str(view.get("/Name", ""))
        while not name or name in names:
            name = f"{name or 'View'} {count}"
        names.add(name)
        review.put(view, "/Name", name)
        loss = "its layers no longer change by themselves for printing or zooming"
        review.remove(view, "/AS", loss=loss if listed(view.get("/AS")) else None)
        if "/Order" in view:
            ordered = set(_keys_in(view.Order))
            others = [layer for layer in every if layer.objgen not in ordered]
            review.put(view, "/Order", Array([*listed(view.Order), *others]))


def _keys_in(order: object) -> Iterator[tuple[int, int]]:
    for item in listed(order):
        if isinstance(item, Array):
            yield from _keys_in(item)
        elif isinstance(item, Dictionary):
            yield item.objgen
