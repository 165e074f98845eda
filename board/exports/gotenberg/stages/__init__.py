"""Gotenberg 9's stages, as `finish` steps. A stage or an option that Tympan lacks is refused."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ....problems import InvalidRequest
from ....validation import parse_json
from ...steps import MAX_JSON_CHARACTERS, MAX_STEPS, AnyStep
from ..engines import is_pdf
from ..form import GotenbergForm
from ..known_fields import is_empty
from . import contents, pages, stamps, standards
from .stage import MissingFile, Operation, Stage, lacking, quoted

OPERATIONS = pages.OPERATIONS | stamps.OPERATIONS | contents.OPERATIONS | standards.OPERATIONS
LACKING = (
    *("autotag", "convert-colors", "decrypt", "detach", "extract-attachments", "extract-text"),
    *("flatten-transparency", "insert", "redact", "render", "set-form", "sign", "timestamp"),
)
INVALID_STAGES = "form field 'stages' is invalid: "

_OUTPUTS = ("render", "extract-attachments", "extract-text")
_MAY_FOLLOW = {
    "remediate": ("encrypt", "optimize", "sign", "timestamp", *_OUTPUTS),
    "encrypt": ("optimize", *_OUTPUTS),
}
_TAGGING = Operation("Making a PDF/UA gives a PDF its tags", lambda _: [])


def read_stages(form: GotenbergForm) -> None:
    """Turn the field `stages` into `form.stages`. It counts as unread until they are used."""
    texts = {text for text in form.fields.get("stages", ()) if not is_empty(text)}
    if not texts:
        return
    form.replace("stages", min(texts), "stages")
    with reporting(form, INVALID_STAGES):
        if len(texts) > 1:
            raise ValueError("it is given more than once; send one list")
        stages = [new_stage(form, each.pop("op", ""), each) for each in _listed(min(texts))]
        for index, stage in enumerate(stages):
            try:
                _check_place(stage, stages[:index])
                form.stages += steps_of(stage, stages[index + 1 :])
            except ValueError as error:
                raise ValueError(f"stage {index}: {error}") from None
        _check_encryption(stages)
        set_files_aside(form, stages)


@contextmanager
def reporting(form: GotenbergForm, prefix: str = "") -> Iterator[None]:
    """Makes a fault of the form of what is wrong with a stage."""
    try:
        yield
    except MissingFile as missing:
        form.fault(f"form file '{missing}' is required")
    except (ValueError, OverflowError) as error:
        form.fault(f"{prefix}{error}")


def new_stage(form: GotenbergForm, op: object, options: Mapping[str, Any]) -> Stage:
    """As in Go, an option that is null or empty is as if it were left out."""
    given = {name: value for name, value in options.items() if value not in (None, "")}
    return Stage(op if isinstance(op, str) else quoted(op), given, form)


def steps_of(stage: Stage, later: list[Stage]) -> list[AnyStep]:
    is_tagged_later = any("PDF/UA-1" in standards.profiles_of(each) for each in later)
    operation = _TAGGING if stage.op == "autotag" and is_tagged_later else OPERATIONS.get(stage.op)
    if not operation and stage.op in LACKING:
        raise lacking(f"the stage {quoted(stage.op)}")
    if not operation:
        known = ", ".join(sorted([*OPERATIONS, *LACKING]))
        raise ValueError(f"unknown operation {quoted(stage.op)}; the operations are {known}")
    try:
        stage.check_types(operation.options)
        return operation.steps(stage)
    except ValueError as error:
        raise ValueError(f"{stage.op}: {error}") from None


def set_files_aside(form: GotenbergForm, stages: list[Stage]) -> None:
    """A file that a stage names is no document of its own. A page may still load it."""
    if form.route.startswith("chromium/"):
        return
    named = {file.name for stage in stages for file in stage.files}
    form.files = [file for file in form.files if file.name not in named]
    if form.route.startswith("pdf/") and any(map(is_pdf, named)) and not form.files:
        form.fault("no PDF to process; every uploaded PDF is read by a stage")


def _listed(text: str) -> list[dict[str, Any]]:
    if len(text) > MAX_JSON_CHARACTERS:
        raise ValueError(f"it may have {MAX_JSON_CHARACTERS:,} characters at most")
    try:
        listed = parse_json(text)
    except InvalidRequest:
        listed = None
    if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
        raise ValueError("stages must be a JSON array of objects")
    if len(listed) > MAX_STEPS:
        raise ValueError(f"it may have {MAX_STEPS} stages at most")
    return listed


def _check_place(stage: Stage, earlier: list[Stage]) -> None:
    for op in (each.op for each in earlier[::-1] if each.op in _MAY_FOLLOW):
        if stage.op == op:
            raise ValueError(f"only one {quoted(op)} stage is allowed")
        if stage.op in (*OPERATIONS, *LACKING) and stage.op not in _MAY_FOLLOW[op]:
            *most, last = _MAY_FOLLOW[op]
            allowed = f"only {', '.join(most)} and {last} may"
            raise ValueError(f"{quoted(stage.op)} cannot follow {quoted(op)}: {allowed}")


def _check_encryption(stages: list[Stage]) -> None:
    if any(stage.op == "encrypt" for stage in stages):
        for profile in (each for stage in stages for each in standards.profiles_of(stage)):
            if profile.startswith(("PDF/A", "Factur-X")):
                raise ValueError(f"{quoted(profile)} cannot be encrypted: PDF/A forbids encryption")
