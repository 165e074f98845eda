"""A PDF/A may lead the reader to a place, but may not run or change anything."""

from pikepdf import Array, Dictionary, Name, Object, String

from .limits import MAX_STRING
from .review import Review, listed, name_of

SCRIPTS_LOST = "its scripts and other actions are removed"
_ALLOWED = {"/GoTo", "/GoToR", "/Thread", "/URI", "/SubmitForm"}
_TURNS = {"/NextPage", "/PrevPage", "/FirstPage", "/LastPage"}


def check_actions(holder: Object, review: Review) -> None:
    """For any dictionary. The same keys name other things in some, so the values decide."""
    triggers = holder.get("/AA")
    if isinstance(triggers, Dictionary) and all(map(_is_action, triggers.values())):
        review.remove(holder, "/AA", loss=SCRIPTS_LOST if triggers.keys() else None)
    is_widget = holder.get("/Subtype") == Name.Widget
    for key in ("/A", "/OpenAction", "/PA"):
        if _is_action(action := holder.get(key)) and (is_widget or not _is_allowed(action, review)):
            review.remove(holder, key, loss=SCRIPTS_LOST)
    if _is_action(holder):
        following = listed(holder.get("/Next"))
        kept = [each for each in following if _is_action(each) and _is_allowed(each, review)]
        if len(kept) < len(following):
            review.put(holder, "/Next", Array(kept))
            review.losses.add(SCRIPTS_LOST)


def _is_action(value: object) -> bool:
    """The attributes of a tag are under /A too, and name their owner with /O."""
    return (
        isinstance(value, Dictionary)
        and "/S" in value
        and not ("/O" in value and "/F" not in value)
    )


def _is_allowed(action: Object | None, review: Review) -> bool:
    assert action is not None
    kind = name_of(action.get("/S"))
    if isinstance(address := action.get("/URI"), String) and len(bytes(address)) > MAX_STRING:
        return False
    if kind == "/Named":
        return name_of(action.get("/N")) in _TURNS
    return kind in _ALLOWED or (kind == "/GoToE" and not review.is_part_1)
