"""Web addresses as inputs of `tympan export`: what is sent to them, and which hosts are allowed."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

import click

from ..basics import KIB
from ..client import Url
from ..exports.visits import checked_url
from ..hosts import PORTS, entries_for_page, with_private_addresses
from .common import Failure, read_text, together

_MAX_STEM = 100
_MOST_HOSTS_NAMED = 20

url_flags = together(
    click.option(
        "--header",
        "headers",
        metavar="'NAME: VALUE'",
        multiple=True,
        help="For a web address: a request header, or @FILE with one a line. Repeatable",
    ),
    click.option(
        "--cookie",
        "cookies",
        metavar="NAME=VALUE",
        multiple=True,
        help="For a web address: a cookie, or @FILE with one a line. Repeatable",
    ),
    click.option("--user-agent", metavar="TEXT", help="For a web address: the browser's name"),
    click.option(
        "--allow-host",
        "allow_hosts",
        metavar="HOST",
        multiple=True,
        help="Another host that the page may load from, or * for any public one. Repeatable",
    ),
)


def is_url(given: str) -> bool:
    return given.lower().startswith(("http://", "https://"))


@dataclass(frozen=True)
class Address:
    """As text it has no password, query or fragment, since terminals and CI logs are shared."""

    url: str = field(repr=False)

    def __post_init__(self) -> None:
        if host_of(self.url) is None:
            raise Failure("An input is not a valid web address. Look at its host and its port.")

    def __str__(self) -> str:
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{host_of(self.url)}{parts.path}"

    @property
    def stem(self) -> str:
        """The last part of its path, or else its host."""
        parts = urlsplit(self.url)
        name = PurePosixPath(unquote(parts.path)).stem
        if name.lower() in ("", "index"):
            name = parts.hostname or ""
        return re.sub(r"[^\w.-]+", "-", name)[:_MAX_STEM].strip(".-") or "page"


def host_of(url: str) -> str | None:
    """As `--allow-host` takes it: with its port, unless that is the usual one."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError:
        return None
    if not host or parts.scheme not in PORTS:
        return None
    host = f"[{host}]" if ":" in host else host
    return host if port in (None, PORTS[parts.scheme]) else f"{host}:{port}"


@dataclass(frozen=True)
class Visit:
    """What `--header`, `--cookie` and `--user-agent` gave."""

    headers: dict[str, str] = field(repr=False)
    cookies: dict[str, str] = field(repr=False)
    user_agent: str | None

    def to(self, address: Address) -> Url:
        return Url(
            address.url, headers=self.headers, cookies=self.cookies, user_agent=self.user_agent
        )


def take_visit(given: dict[str, Any], inputs: Sequence[object]) -> Visit:
    """Takes its flags out of a command's keyword arguments."""
    headers, cookies, user_agent = map(given.pop, ("headers", "cookies", "user_agent"))
    hosts = {host_of(each.url) for each in inputs if isinstance(each, Address)}
    if (headers or cookies or user_agent) and not hosts:
        raise click.UsageError(
            "--header, --cookie and --user-agent are for a web address, and no input is one. "
            "For the top of a page, use --header-html."
        )
    if (headers or cookies) and len(hosts) > 1:
        raise click.UsageError(
            "--header and --cookie are for one host, and the inputs are on several. "
            "Run the command once for each."
        )
    cookies = [cookie for line in _lines(cookies) for cookie in line.split(";") if cookie.strip()]
    return Visit(
        _pairs(_lines(headers), ":", "Write a header as --header 'Name: value'."),
        _pairs(cookies, "=", "Write a cookie as --cookie name=value."),
        user_agent,
    )


def _lines(given: Sequence[str]) -> list[str]:
    """`@FILE` stands for that file's lines, which keeps a secret out of the arguments."""
    texts = [read_text(each[1:], 64 * KIB) if each.startswith("@") else each for each in given]
    return [line for text in texts for line in text.splitlines() if line.strip()]


def _pairs(lines: Iterable[str], separator: str, rule: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for line in lines:
        name, found, value = (part.strip() for part in line.partition(separator))
        if not (name and found):
            raise click.UsageError(rule)  # The line is not repeated, as it may be a secret.
        if pairs.setdefault(name, value) != value:
            raise click.UsageError(f"{name!r} is given twice. Keep one of them.")
    return pairs


def allowed_hosts(inputs: Sequence[object], named: Sequence[str]) -> list[str]:
    """The hosts of the inputs and of `--allow-host`. Whoever typed them vouches for them."""
    try:
        urls = [checked_url(each.url) for each in inputs if isinstance(each, Address)]
        own = [*map(entries_for_page, urls)]
        others = [
            with_private_addresses(host.strip()) for each in named for host in each.split(",")
        ]
    except ValueError as error:
        raise Failure(f"{error}.") from None
    return [entry for entries in (*own, *others) for entry in entries]


def how_to_allow(outcome: Mapping[str, Any], *, is_remote: bool) -> str | None:
    """Advice on the hosts that a job was kept from. `outcome` is as a problem's members."""
    warnings = outcome.get("warnings", ())
    blocked = [host_of(each["url"]) for each in warnings if each.get("cause") == "host"]
    if outcome.get("setting") == "export_allow_hosts":
        blocked.append(outcome.get("host"))
    hosts = [*dict.fromkeys(filter(None, blocked))][:_MOST_HOSTS_NAMED]
    if not hosts:
        return None
    if is_remote:
        return f"Ask the server's operator to add to export_allow_hosts: {', '.join(hosts)}"
    flags = " ".join(f"--allow-host {shlex.quote(host)}" for host in hosts)
    return f"To allow what it asked for, add {flags}. For any public host, add --allow-host '*'."
