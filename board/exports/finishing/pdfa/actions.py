"""A PDF/A may lead the reader to a place, but may not run or change anything."""

from pikepdf import Array, Dictionary, Name, Object, String

from ..page_content import listed, name_text
from .limits import MAX_STRING
from .review import Review

SCRIPTS_LOST = "its scripts, and the links and actions that PDF/A forbids, are removed"
_ALLOWED = {"/GoTo", "/GoToR", "/Thread", "/URI", "/SubmitForm"}
_TRIGGERS = {
    *("/E", "/X", "/D", "/U", "/Fo", "/Bl", "/PO", "/PC", "/PV", "/PI", "/O", "/C", "/K", "/F"),
    *("/V", "/WC", "/WS", "/DS", "/WP", "/DP"),
}
_TURNS = {"/NextPage", "/PrevPage", "/FirstPage", "/LastPage"}


def check_actions(holder: Object, review: Review) -> None:
    """For any dictionary. The same keys name other things in some, so the values decide."""
    triggers = holder.get("/AA")
    if isinstance(triggers, Dictionary) and _are_triggers(triggers):
        review.remove(holder, "/AA", loss=SCRIPTS_LOST if triggers.keys() else None)
    if holder.get("/Subtype") == Name.Widget:
        review.remove(holder, "/A", "/AA", loss=SCRIPTS_LOST)
    # In an annotation, a bookmark or the catalog, even a dictionary without a kind is an action.
    has_actions = any(key in holder for key in ("/Rect", "/Title", "/Pages"))
    for key in ("/A", "/OpenAction", "/PA"):
        value = holder.get(key)
        is_action = _is_action(value) or (has_actions and isinstance(value, Dictionary))
        if is_action and not _is_allowed(holder[key], review):
            review.remove(holder, key, loss=SCRIPTS_LOST)
    if _is_action(holder):
        following = listed(holder.get("/Next"))
        kept = [each for each in following if _is_action(each) and _is_allowed(each, review)]
        if len(kept) < len(following):
            review.put(holder, "/Next", Array(kept))
            review.losses.add(SCRIPTS_LOST)


def _are_triggers(value: Object) -> bool:
    return value.keys() <= _TRIGGERS or any(map(_is_action, value.values()))


def _is_action(value: object) -> bool:
    """The attributes of a tag are under /A too, and name their owner with /O."""
    if not isinstance(value, Dictionary) or "/S" not in value:
        return False
    return not isinstance(value.get("/O"), Name) or "/F" in value


def _is_allowed(action: Object, review: Review) -> bool:
    kind = name_text(action.get("/S"))
    if isinstance(address := action.get("/URI"), String) and len(bytes(address)) > MAX_STRING:
        return False
    if kind == "/Named":
        return name_text(action.get("/N")) in _TURNS
    return kind in _ALLOWED or (kind == "/GoToE" and not review.is_part_1)
