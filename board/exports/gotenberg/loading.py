"""The fields on how Chromium loads a page: what it waits for, emulates and fails on."""

import json
import re
from functools import partial
from typing import Any

from .form import GotenbergForm, unsupported
from .values import list_of, object_of, seconds, shortened

NETWORK_IDLE_SECONDS = 0.5


def loading_options(form: GotenbergForm) -> dict[str, object]:
    """The fields are read in the order in which Gotenberg lists their faults."""
    codes = partial(list_of, int, what="status codes")
    skips = [form.switch(f"skipNetwork{state}Event", True) for state in ("Idle", "AlmostIdle")]
    # The page itself always loads with 200, so no other code can matter.
    asked: dict[str, object] = {
        "failOnHttpStatusCodes": {200, 299} & {*form.json("failOnHttpStatusCodes", codes)},
        "failOnResourceHttpStatusCodes": form.json("failOnResourceHttpStatusCodes", codes),
    }
    least_delay = 0 if all(skips) else NETWORK_IDLE_SECONDS
    options: dict[str, object] = {
        "needs_files": form.switch("failOnResourceLoadingFailed"),
        "needs_scripts": form.switch("failOnConsoleExceptions"),
        "delay": max(form.read("waitDelay", seconds, 0.0), least_delay),
        "wait_for": form.text("waitForSelector") or None,
        "wait_expression": _condition(form),
    }
    asked["cookies"] = form.json("cookies", _cookies)
    asked["userAgent"] = form.text("userAgent")
    asked["extraHttpHeaders"] = form.json("extraHttpHeaders", _headers)
    options["media"] = form.read("emulatedMediaType", _media, "print")
    options["media_features"] = form.json("emulatedMediaFeatures", _features) or {}
    if refused := [name for name, value in asked.items() if value]:
        form.refuse(unsupported(", ".join(refused)))
    return options


def _condition(form: GotenbergForm) -> str | None:
    """Gotenberg waits for its selector to be visible, and `wait_for` only for it to match."""
    expression = form.text("waitForExpression") or None
    if not (selector := form.text("waitForSelector")):
        return expression
    visible = f"document.querySelector({json.dumps(selector)})?.getClientRects().length > 0"
    return f"{visible} && (0, eval)({json.dumps(expression)})" if expression else visible


def _media(text: str) -> str:
    if text not in ("screen", "print"):
        raise ValueError("wrong value, expected either 'screen', 'print' or empty")
    return text


def _features(features: Any) -> Any:
    """Gotenberg reads an object, while its clients send a list."""
    try:
        return {f["name"]: f["value"] for f in features} if isinstance(features, list) else features
    except (KeyError, TypeError):
        raise ValueError("each feature needs a name and a value") from None


def _cookies(given: object) -> list[dict[str, object]]:
    cookies = list_of(dict, given, "cookies")
    for index, cookie in enumerate(cookies):
        if not all(cookie.get(member) for member in ("name", "value", "domain")):
            raise ValueError(f"cookie {index} must have its name, value and domain set")
    return cookies


def _headers(given: object) -> dict[str, str]:
    """A value may end in `;scope=PATTERN`, a regular expression for the addresses that get it."""
    headers = object_of(str, given, "strings")
    for name, value in headers.items():
        header = f"header '{shortened(name)}'"
        for equals, scope in re.findall(r"(?i)(?:^|;)scope(=?)([^;]*)", "".join(value.split())):
            if not (equals and scope):
                raise ValueError(f"invalid scope '' for {header}")
            if scope[0] in "*+?":  # It was written as a wildcard, such as *.example.com.
                raise ValueError(
                    f"invalid scope regex pattern for {header}: error parsing regexp: "
                    f"missing argument to repetition operator in `{shortened(scope)}`"
                )
    return headers
