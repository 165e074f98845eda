"""The fields on how Chromium loads a page: what it waits for, emulates, sends and fails on."""

import json
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ....supervisor.browser.visitor import Visitor
from .form import GotenbergForm
from .values import list_of, seconds
from .visitor import visitor_of


class Loading(NamedTuple):
    options: dict[str, object]
    visitor: Visitor
    failing_statuses: tuple[int, ...] | None  # Of the page itself. None is any from 400 up.


def loading_of(form: GotenbergForm) -> Loading:
    """The fields are read in the order in which Gotenberg lists their faults."""
    skips = [form.switch(f"skipNetwork{state}Event", True) for state in ("Idle", "AlmostIdle")]
    statuses = form.json("failOnHttpStatusCodes", _statuses)
    failing = statuses if form.text("failOnHttpStatusCodes") else None
    options: dict[str, object] = {
        "waits_for_idle_network": not all(skips),
        "failing_statuses": failing,
        "failing_asset_statuses": form.json("failOnResourceHttpStatusCodes", _statuses),
        "ignored_status_domains": form.json("ignoreResourceHttpStatusDomains", _domains),
        "needs_files": form.switch("failOnResourceLoadingFailed"),
        "needs_scripts": form.switch("failOnConsoleExceptions"),
        "delay": form.read("waitDelay", seconds, 0.0),
        "wait_for": form.text("waitForSelector") or None,
        "wait_expression": (condition := _condition(form)),
    }
    visitor = visitor_of(form)
    if media := form.read("emulatedMediaType", _media, None):
        options["media"] = media
    # Unless it is told otherwise, Gotenberg has a screen until the moment that it prints.
    options["waits_on_screen"] = bool(condition and not media)
    options["media_features"] = form.json("emulatedMediaFeatures", _features) or {}
    options["transparent"] = form.switch("omitBackground")
    return Loading(options, visitor, failing)


def _statuses(given: object) -> tuple[int, ...]:
    """499 stands for all from 400 to 499, and so on."""
    codes = {code for code in list_of(int, given, "status codes") if 100 <= code <= 999}
    hundreds = [range(last - 99, last + 1) for last in codes if last % 100 == 99 and last < 600]
    return tuple(sorted(codes.union(*hundreds)))


def _domains(given: object) -> tuple[str, ...]:
    """Each may be written as a URL, with a port, or with `*.` or `.` in front."""
    names = map(str.strip, list_of(str, given, "domains"))
    hosts = (urlsplit(name if "//" in name else f"//{name}").hostname for name in names)
    return tuple(host.removeprefix("*").removeprefix(".") for host in hosts if host)


def _condition(form: GotenbergForm) -> str | None:
    """Gotenberg waits for its selector to be visible, and `wait_for` only for it to match."""
    expression = form.text("waitForExpression") or None
    if not (selector := form.text("waitForSelector")):
        return expression
    visible = f"document.querySelector({json.dumps(selector)})?.getClientRects().length > 0"
    return f"{visible} && (0, eval)({json.dumps(expression)})" if expression else visible


def _media(text: str) -> str | None:
    if text not in ("screen", "print"):
        raise ValueError("wrong value, expected either 'screen', 'print' or empty")
    return text


def _features(features: Any) -> Any:
    """Gotenberg reads an object, while its clients send a list."""
    try:
        return {f["name"]: f["value"] for f in features} if isinstance(features, list) else features
    except (KeyError, TypeError):
        raise ValueError("each feature needs a name and a value") from None
