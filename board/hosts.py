"""The operator's list of hosts that the server may ask, and the addresses that they may have."""

import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

ANY_PUBLIC = "*"
PORTS = {"http": 80, "https": 443}

_WITH_PORT = re.compile(r"(?P<host>\[.+\]|[^:]+):(?P<port>[0-9]{1,5})")
_NAME = re.compile(r"\*|(\*\.)?([a-z0-9_-]+\.)*[a-z][a-z0-9_-]*")
_NAT64 = ip_network("64:ff9b::/96")

_Address = IPv4Address | IPv6Address


@dataclass(frozen=True)
class _Entry:
    hosts: str | IPv4Network | IPv6Network  # The text is a name, `*.domain` or `*`.
    port: int | None

    def covers(self, host: str | _Address, port: int) -> bool:
        if self.port not in (None, port):
            return False
        if not isinstance(self.hosts, str):
            return not isinstance(host, str) and host in self.hosts
        if not isinstance(host, str):
            return self.hosts == ANY_PUBLIC and _is_public(host)
        return host == self.hosts or (self.hosts[0] == "*" and host.endswith(self.hosts[1:]))


class AllowedHosts:
    def __init__(self, entries: Iterable[str]) -> None:
        self._entries = [_parse(entry) for entry in entries]

    def lists(self, host: str, port: int) -> bool:
        canonical = _canonical(host)
        return any(entry.covers(canonical, port) for entry in self._entries)

    def may_connect(self, address: str, port: int) -> bool:
        """Whoever controls a listed name can point it anywhere, so its address is judged too."""
        return _is_public(ip_address(address)) or self.lists(address, port)


def checked_entry(text: str) -> str:
    _parse(text)
    return text


def entries_for_page(url: str) -> list[str]:
    """The entries that allow a page's own host and port, even at a private address. Blocks."""
    parts = urlsplit(url)
    host, port = _bracketed(parts.hostname or ""), parts.port
    ports = PORTS.values() if port in (None, *PORTS.values()) else [port]
    return [entry for port in ports for entry in with_private_addresses(f"{host}:{port}")]


def with_private_addresses(text: str) -> list[str]:
    """An entry, and one for each private address that its name has now. Blocks.

    This is for someone who names a host for a command of their own, and so vouches for it.
    """
    entry, found = _parse(text), set[str]()
    if isinstance(entry.hosts, str) and "*" not in entry.hosts:
        with suppress(OSError):
            answers = socket.getaddrinfo(entry.hosts, None, type=socket.SOCK_STREAM)
            found = {str(each[0]) for *_, each in answers}
    port = f":{entry.port}" if entry.port else ""
    private = (address for address in sorted(found) if not _is_public(ip_address(address)))
    return [text, *(_bracketed(address) + port for address in private)]


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _parse(text: str) -> _Entry:
    parts = _WITH_PORT.fullmatch(text)
    host, port = (parts["host"], int(parts["port"])) if parts else (text, None)
    if port is None or 0 < port < 2**16:
        with suppress(ValueError):
            return _Entry(ip_network(host.strip("[]")), port)
        with suppress(ValueError):
            if _NAME.fullmatch(name := str(_canonical(host.encode("idna").decode()))):
                return _Entry(name, port)
    raise ValueError(
        f"{text!r} is not a name, *.domain, *, an address or a network, with or without a :port"
    )


def _canonical(host: str) -> str | _Address:
    try:
        return ip_address(host.strip("[]"))
    except ValueError:
        return host.lower().removesuffix(".")


def _is_public(address: _Address) -> bool:
    if isinstance(address, IPv6Address):
        # These forms lead to the IPv4 address inside them.
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return _is_public(inner)
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)
