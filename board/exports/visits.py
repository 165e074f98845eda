"""A page's address, and the headers, cookies and user agent with which it is to be visited."""

import base64
import re
from dataclasses import replace
from typing import Annotated, Literal
from urllib.parse import unquote_to_bytes, urlsplit

from pydantic import AfterValidator, BeforeValidator, Field

from ...supervisor.browser import visitor as visiting
from ...supervisor.browser.messages import Document
from ...supervisor.browser.scopes import Scope
from ...supervisor.browser.visitor import Header, Visitor
from ..hosts import PORTS
from ..problems import mistake
from ..validation import Model
from .options import omitted_at

MAX_URL_CHARS = 8192
MAX_HEADERS, MAX_HEADER_CHARS = 64, 16384
MAX_COOKIES, MAX_COOKIE_BYTES = 150, 4096

_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]{1,200}", re.ASCII)
_HOST = re.compile(r"[a-z0-9_.-]{1,253}|[0-9a-f:.]{2,45}")
_DOMAIN = re.compile(r"([\w.-]{1,254}|\[[0-9a-fA-F:.]{2,45}\])(:[0-9]{1,5})?")
# These describe the connection or the body, and so are the sender's own to set.
_RESERVED = ("connection", "content-length", "host", "transfer-encoding", "upgrade")


def checked_url(text: str) -> str:
    """With its host in ASCII. Raises ValueError."""
    if len(text := text.strip()) > MAX_URL_CHARS:
        raise ValueError(f"may have {MAX_URL_CHARS} characters at most")
    try:
        parts = urlsplit(text)
        host, port = (parts.hostname or ""), parts.port
        if not host.isascii():
            import idna

            host = idna.encode(host, uts46=True).decode()
    except ValueError:
        raise ValueError("is not a valid address") from None
    if parts.scheme not in PORTS:
        raise ValueError("must begin with http:// or https://")
    # A browser would end the host at a backslash.
    if not (_HOST.fullmatch(host) and text.isprintable()) or port == 0 or "\\" in parts.netloc:
        raise ValueError("is not a valid address")
    login, at, _ = parts.netloc.rpartition("@")
    place = f"[{host}]" if ":" in host else host
    place += "" if port in (None, PORTS[parts.scheme]) else f":{port}"
    return parts._replace(netloc=login + at + place, path=parts.path or "/").geturl()


def _capitalised(text: object) -> object:
    return text.capitalize() if isinstance(text, str) else text


class Cookie(Model):
    """A cookie that the browser has before it opens the page."""

    name: str
    value: str = Field(repr=False)
    domain: str | None = Field(
        None, description="Its host, or .domain for all below it. By default the page's own origin"
    )
    path: str = "/"
    secure: bool = False
    http_only: bool = False
    same_site: Annotated[Literal["Strict", "Lax", "None"] | None, BeforeValidator(_capitalised)] = (
        None
    )


class Visit(Model):
    """The members of a source that is a page on the web."""

    url: Annotated[str, AfterValidator(checked_url)] | None = omitted_at(
        None, repr=False, description="A page to print, on a host in export_allow_hosts"
    )
    headers: dict[str, str] = omitted_at(
        {}, repr=False, max_length=MAX_HEADERS, description="Sent to the origin of `url` only"
    )
    cookies: list[Cookie] = omitted_at(
        [], repr=False, max_length=MAX_COOKIES, description="Set before `url` is opened"
    )
    user_agent: str | None = omitted_at(None, description="What the browser calls itself")

    def visitor(self) -> Visitor:
        headers = tuple(Header(name, value) for name, value in self.headers.items())
        cookies = tuple(visiting.Cookie(**cookie.model_dump()) for cookie in self.cookies)
        return Visitor(headers, cookies, self.user_agent)


def document_at(url: str, visitor: Visitor, files: dict[str, bytes]) -> Document:
    """A user and a password in the address become a header, so that no page or PDF shows them."""
    try:
        parts = urlsplit(checked_url(url))
    except ValueError as error:
        raise mistake("url", str(error)) from None
    check_visitor(visitor)
    login, _, place = parts.netloc.rpartition("@")
    if login:
        if any(it.name.lower() == "authorization" and not it.scope for it in visitor.headers):
            raise mistake("url", "has a user in it, so leave out the header Authorization")
        pair = base64.b64encode(unquote_to_bytes(login if ":" in login else f"{login}:")).decode()
        basic = Header("Authorization", f"Basic {pair}")
        visitor = replace(visitor, headers=(basic, *visitor.headers))
    # The entry is only a label here.
    return Document(files, parts.hostname or "", parts._replace(netloc=place).geturl(), visitor)


def check_visitor(visitor: Visitor) -> None:
    """Refuse what could not be sent as it was given. No message quotes a value."""
    if len(visitor.headers) > MAX_HEADERS:
        raise mistake("headers", f"give {MAX_HEADERS} at most")
    if len(visitor.cookies) > MAX_COOKIES:
        raise mistake("cookies", f"give {MAX_COOKIES} at most")
    if visitor.user_agent is not None and not (visitor.user_agent and _fits(visitor.user_agent)):
        raise mistake("user_agent", "must be one line of printable text")
    for header in visitor.headers:
        _check_header(header)
    for number, cookie in enumerate(visitor.cookies):
        if fault := _fault_of(cookie):
            raise mistake(f"cookies.{number}", fault)


def _check_header(header: Header) -> None:
    if not _TOKEN.fullmatch(header.name):
        raise mistake("headers", "a header's name may hold only letters, digits and signs like -")
    field = f"headers.{header.name}"
    if header.name.lower() in _RESERVED:
        raise mistake(field, "is set by Tympan, and cannot be given")
    if not _fits(header.value):
        raise mistake(field, f"must be one line of at most {MAX_HEADER_CHARS} printable characters")
    if header.scope is not None:
        try:
            Scope(header.scope)
        except ValueError as error:
            raise mistake(field, str(error)) from None


def _fault_of(cookie: visiting.Cookie) -> str | None:
    pair = cookie.name + cookie.value
    if not cookie.name or "=" in cookie.name or ";" in pair or not _fits(pair):
        return "needs a name without =, and neither name nor value may hold ; or a line break"
    if len(pair.encode()) > MAX_COOKIE_BYTES:
        return f"name and value may have {MAX_COOKIE_BYTES} bytes together"
    if cookie.domain is not None and not _DOMAIN.fullmatch(cookie.domain):
        return "its domain must be a host, such as example.com or .example.com"
    if not (cookie.path.startswith("/") and _fits(cookie.path)):
        return "its path must begin with /"
    return None


def _fits(value: str) -> bool:
    return len(value) <= MAX_HEADER_CHARS and value.replace("\t", " ").isprintable()
