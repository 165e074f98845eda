"""How a page's requests introduce themselves to other hosts: cookies, headers and a user agent."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Cookie:
    name: str
    value: str = field(repr=False)
    domain: str | None = field(default=None, repr=False)  # None: the page's own host, and no other
    path: str = "/"
    secure: bool = False
    http_only: bool = False
    same_site: Literal["Strict", "Lax", "None"] | None = None


@dataclass(frozen=True)
class Header:
    name: str
    value: str = field(repr=False)
    # A regular expression for the addresses that get it. Without one, it goes to the origin of
    # the document's `url` alone.
    scope: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Visitor:
    headers: tuple[Header, ...] = ()
    cookies: tuple[Cookie, ...] = ()
    user_agent: str | None = None
