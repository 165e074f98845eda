"""The fields `cookies`, `userAgent` and `extraHttpHeaders`: what a page's requests carry."""

from ....supervisor.browser import visitor as visiting
from ....supervisor.browser.visitor import Header, Visitor
from ...validation import validate
from ..visits import Cookie
from .form import GotenbergForm
from .values import list_of, object_of, shortened

# Go matches the members of a JSON object in any case.
_COOKIE_MEMBERS = {name.replace("_", ""): name for name in Cookie.model_fields}


def visitor_of(form: GotenbergForm) -> Visitor:
    cookies, user_agent = form.json("cookies", _cookies), form.text("userAgent") or None
    return Visitor(form.json("extraHttpHeaders", _headers), cookies, user_agent)


def _cookies(given: object) -> tuple[visiting.Cookie, ...]:
    """Other members are left out, since cookies often come as a browser exported them."""
    cookies = [
        {ours: value for name, value in cookie.items() if (ours := _member(name, value))}
        for cookie in list_of(dict, given, "cookies")
    ]
    if faults := [
        f"cookie {index} must have its name, value and domain set"
        for index, cookie in enumerate(cookies)
        if not cookie.keys() >= {"name", "value", "domain"}
    ]:
        raise ValueError("\n".join(faults[:20]))
    return tuple(visiting.Cookie(**validate(Cookie, cookie).model_dump()) for cookie in cookies)


def _member(name: str, value: object) -> str | None:
    is_set = value is not None and str(value).strip()
    return _COOKIE_MEMBERS.get(name.lower()) if is_set else None


def _headers(given: object) -> tuple[Header, ...]:
    return tuple(_header(*pair) for pair in object_of(str, given, "strings").items())


def _header(name: str, text: str) -> Header:
    """Among its parts may be `;scope=PATTERN`, a regular expression for the addresses to get it."""
    about, parts, scope = f"header '{shortened(name)}'", [], None
    for part in map(str.strip, text.split(";")):
        word, _, pattern = "".join(part.split()).partition("=")
        if word.lower() != "scope":
            parts.append(part)
        elif not (scope := pattern):
            raise ValueError(f"invalid scope '' for {about}")
        elif scope[0] in "*+?":  # It was written as a wildcard, such as *.example.com.
            raise ValueError(
                f"invalid scope regex pattern for {about}: error parsing regexp: "
                f"missing argument to repetition operator in `{shortened(scope)}`"
            )
    return Header(name, "; ".join(filter(None, parts)), scope)
