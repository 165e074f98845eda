"""Gotenberg's form fields as export options. What would change the PDF is honoured or refused."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import pydantic

from ...supervisor.browser.messages import PrintOptions
from ..problems import InvalidRequest
from ..validation import parse_json, validate
from .options import PER_INCH, SIDES, Options, omitted_at

T = TypeVar("T")

BOOLEANS = dict.fromkeys(("1", "t", "T", "true", "True", "TRUE"), True) | dict.fromkeys(
    ("0", "f", "F", "false", "False", "FALSE"), False
)
SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
NETWORK_IDLE_SECONDS = 0.5
MAX_PARSED = 2**16  # The most characters of a field that a pattern or the JSON parser reads.
NO_PAGE_BACKGROUND = "html, body { background: none }"

# What is not supported: switches with the one value that asks for nothing, and other fields.
FIXED_SWITCHES = dict.fromkeys(
    ("omitBackground", "pdfua", "optimizeImages"), False
) | dict.fromkeys(
    (
        *("allowPrinting", "allowCopying", "allowModifying"),
        *("allowAnnotating", "allowFillingForms", "allowAssembling"),
    ),
    True,
)
UNSUPPORTED_TEXT = (
    *("userAgent", "pdfa", "userPassword", "ownerPassword", "splitMode", "splitSpan"),
    *("watermarkSource", "watermarkExpression", "stampSource", "stampExpression"),
    "facturxConformanceLevel",
)
UNSUPPORTED_JSON = (
    *("metadata", "cookies", "extraHttpHeaders", "failOnResourceHttpStatusCodes"),
    *("embedsMetadata", "downloadFrom", "rotateAngle"),
)
THEIR_NAMES = {
    "paper": "paperWidth, paperHeight",
    "margin": "marginTop, marginRight, marginBottom, marginLeft",
    "page_ranges": "nativePageRanges",
    "media": "emulatedMediaType",
    "media_features": "emulatedMediaFeatures",
    "wait_for": "waitForSelector",
    "wait_expression": "waitForExpression",
    "delay": "waitDelay",
    "header_html": "header.html",
    "footer_html": "footer.html",
    "filename": "Gotenberg-Output-Filename",
}

_NUMBER = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)"


class GotenbergOptions(Options):
    """With the print options that only Gotenberg's routes can ask for."""

    verbatim: bool = True
    needs_code: bool = True
    needs_boolean: bool = True
    prefer_css_size: bool
    page_background: bool
    media_features: dict[str, str] = pydantic.Field(max_length=50)
    needs_files: bool
    one_page: bool = omitted_at(False)
    needs_scripts: bool = omitted_at(False)

    def for_printing(self) -> PrintOptions:
        style = None if self.page_background else NO_PAGE_BACKGROUND
        return replace(super().for_printing(), style=style)


def unsupported(name: str) -> InvalidRequest:
    return InvalidRequest(f"{name}: Tympan does not support this. Leave it out.")


def translate(fields: Mapping[str, str], **more: str | None) -> Options:
    """`fields` holds no empty value. `more` are options that do not come as fields."""

    def read(name: str, parse: Callable[[str], T], default: T) -> T:
        try:
            if len(fields.get(name, "")) > MAX_PARSED:
                raise ValueError(f"may have {MAX_PARSED:,} characters at most")
            return parse(fields[name]) if name in fields else default
        except (ValueError, InvalidRequest) as error:
            raise InvalidRequest(f"{name}: {error}") from None

    def switch(name: str, default: bool = False) -> bool:
        return read(name, _boolean, default)

    refused = [name for name, value in FIXED_SWITCHES.items() if switch(name, value) != value]
    refused += [name for name in UNSUPPORTED_TEXT if name in fields]
    refused += [name for name in UNSUPPORTED_JSON if read(name, parse_json, None)]
    if read("failOnHttpStatusCodes", _covers_success, False):
        refused.append("failOnHttpStatusCodes")
    if refused:
        raise unsupported(", ".join(refused))

    paper = [read("paperWidth", _inches, 8.5), read("paperHeight", _inches, 11.0)]
    if switch("landscape"):
        paper.reverse()
    margins = (read(f"margin{side.title()}", _inches, 0.39) for side in SIDES)
    skips = [switch("skipNetworkIdleEvent", True), switch("skipNetworkAlmostIdleEvent", True)]
    options = {
        "paper": "{:f}x{:f}in".format(*paper),
        "margin": " ".join(f"{margin:f}in" for margin in margins),
        "prefer_css_size": switch("preferCssPageSize"),
        "scale": fields.get("scale", 1),
        "page_background": switch("printBackground"),
        "page_ranges": None if switch("singlePage") else fields.get("nativePageRanges"),
        "one_page": switch("singlePage"),
        "tagged": switch("generateTaggedPdf"),
        "outline": switch("generateDocumentOutline"),
        "media": fields.get("emulatedMediaType", "print"),
        "media_features": read("emulatedMediaFeatures", _features, {}),
        "wait_for": fields.get("waitForSelector"),
        "wait_expression": _condition(fields),
        "delay": max(read("waitDelay", _seconds, 0.0), 0 if all(skips) else NETWORK_IDLE_SECONDS),
        "needs_files": switch("failOnResourceLoadingFailed"),
        "needs_scripts": switch("failOnConsoleExceptions"),
    }
    try:
        return validate(GotenbergOptions, options | more)
    except InvalidRequest as problem:
        faults = problem.members["errors"]
        named = (f"{in_their_words(fault['field'])}: {fault['message']}" for fault in faults)
        raise InvalidRequest("; ".join(named)) from None


def in_their_words(message: str) -> str:
    """For a message that opens with the name of one of our options."""
    return re.sub(r"^\w+", lambda name: THEIR_NAMES.get(name[0], name[0]), message)


def _boolean(text: str) -> bool:
    if text not in BOOLEANS:
        raise ValueError("must be true or false")
    return BOOLEANS[text]


def _inches(text: str) -> float:
    found = re.fullmatch(rf"\+?({_NUMBER}(?:[eE][-+]?[0-9]{{1,2}})?)({'|'.join(PER_INCH)})?", text)
    if not found:
        raise ValueError(f"a length is a number of inches, or has a unit: {', '.join(PER_INCH)}")
    return float(found[1]) / PER_INCH[found[2] or "in"]


def _seconds(text: str) -> float:
    term = f"({_NUMBER})({'|'.join(SECONDS)})"
    if not re.fullmatch(rf"\+?(?:0|(?:{term}){{1,8}})", text):
        raise ValueError("a duration has a unit, such as 500ms or 1.5s")
    return sum(float(number) * SECONDS[unit] for number, unit in re.findall(term, text))


def _features(text: str) -> Any:
    """Gotenberg reads an object, while its clients send a list."""
    features = parse_json(text)
    try:
        return {f["name"]: f["value"] for f in features} if isinstance(features, list) else features
    except (KeyError, TypeError):
        raise ValueError("each feature needs a name and a value") from None


def _covers_success(text: str) -> bool:
    """The page itself always loads with 200, so no other code can matter."""
    codes = parse_json(text)
    if not isinstance(codes, list) or not all(isinstance(code, int) for code in codes):
        raise ValueError("must be a JSON list of status codes")
    return 200 in codes or 299 in codes


def _condition(fields: Mapping[str, str]) -> str | None:
    """Gotenberg waits for its selector to be visible, and `wait_for` only for it to match."""
    expression = fields.get("waitForExpression")
    if not (selector := fields.get("waitForSelector")):
        return expression
    visible = f"document.querySelector({json.dumps(selector)})?.getClientRects().length > 0"
    return f"{visible} && (0, eval)({json.dumps(expression)})" if expression else visible
