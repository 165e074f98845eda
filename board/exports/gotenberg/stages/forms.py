"""The forms of the routes under /forms/pdf, as uploaded PDFs and the steps to run on them."""

from ....problems import InvalidRequest
from ....validation import parse_json
from ...steps import MAX_JSON_CHARACTERS, MAX_STEPS, AnyStep, check_order
from ...steps.contents import Describe, Encrypt
from ..engines import NO_CHANGE, uploaded_pdfs
from ..files import Upload
from ..form import GotenbergForm
from ..known_fields import is_empty
from ..values import boolean, integer, number, shortened
from . import OPERATIONS, new_stage, reporting, set_files_aside, steps_of
from .readings import READINGS
from .stage import NUMBER, TYPE_NAMES, OptionType, quoted


def pdfs_and_stages(form: GotenbergForm) -> tuple[list[Upload], list[AnyStep]]:
    """The files that the steps name are then in `form.assets`."""
    op = form.route.removeprefix("pdf/")
    if op in READINGS:
        form.ignore("password")  # A PDF that needs one is refused when it is opened.
        form.stages = [Describe(op="describe")]
    elif op in OPERATIONS:
        _read_stage(form, op)
    elif is_empty(form.text("stages")):
        form.fault("""form field 'stages' is required, for example [{"op":"merge"}]""")
    _refuse_unread(form)
    form.check()
    pdfs = uploaded_pdfs(form, form.stages, reads=op in READINGS)
    steps = sorted(form.stages, key=lambda step: isinstance(step, Encrypt))
    with reporting(form):
        if len(steps) > MAX_STEPS:
            raise ValueError("form field 'stages' is invalid: it has too many stages")
        check_order(tuple(steps))
    form.check()
    return pdfs, steps or [NO_CHANGE]


def _read_stage(form: GotenbergForm, op: str) -> None:
    """Its options are the form's fields."""
    types = OPERATIONS[op].options
    for name in types:  # A fault in one must not make the later ones look unknown.
        form.text(name)
    with reporting(form):
        stage = new_stage(form, op, {name: _value(form, name, types[name]) for name in types})
        form.stages = steps_of(stage, [])
        set_files_aside(form, [stage])


def _value(form: GotenbergForm, name: str, wanted: OptionType) -> object:
    if not (text := form.text(name)) or wanted is str:
        return text
    if wanted == str | list:
        return [*filter(None, form.texts(name))]
    if wanted in (list, dict):
        return _json(name, text, wanted)
    try:
        return boolean(text) if wanted is bool else (number if wanted == NUMBER else integer)(text)
    except ValueError:
        kind = "a boolean" if wanted is bool else "a number"
        raise ValueError(
            f"form field '{name}' is invalid: must be {kind}, got {quoted(text)}"
        ) from None


def _json(name: str, text: str, wanted: OptionType) -> object:
    try:
        value = parse_json(text) if len(text) <= MAX_JSON_CHARACTERS else text
    except InvalidRequest:
        value = text
    if value is not None and not isinstance(value, wanted):
        got = f"got '{shortened(text)}', want {TYPE_NAMES[wanted]}"
        raise ValueError(f"form field '{name}' is invalid ({got})")
    return value


def _refuse_unread(form: GotenbergForm) -> None:
    """Gotenberg 9 ignores no field, and these routes are its own."""
    for name in form.unread():
        hint = "; this route takes no 'stages': send them to /forms/pdf/pipe" * (name == "stages")
        form.fault(f"form field '{shortened(name)}' is unknown to this route{hint}")
