"""The operator's list of hosts that a page may load from, and the addresses that they may have."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_WITH_PORT = re.compile(r"(?P<host>\[.+\]|[^:]+):(?P<port>[0-9]{1,5})")
_NAME = re.compile(r"(\*\.)?([a-z0-9_-]+\.)*[a-z][a-z0-9_-]*")
_NAT64 = ip_network("64:ff9b::/96")


@dataclass(frozen=True)
class _Entry:
    host: str  # a name, `*.domain` or an address
    port: int | None

    def covers(self, host: str, port: int) -> bool:
        below = self.host.startswith("*.") and host.endswith(self.host[1:])
        return (below or host == self.host) and self.port in (None, port)


class AllowedHosts:
    def __init__(self, entries: Iterable[str]) -> None:
        self._entries = [_parse(entry) for entry in entries]

    def lists(self, host: str, port: int) -> bool:
        return any(entry.covers(_canonical(host), port) for entry in self._entries)

    def may_connect(self, address: str, port: int) -> bool:
        """Whoever controls a listed name can point it anywhere, so its address is judged too."""
        return _is_public(ip_address(address)) or self.lists(address, port)


def checked_entry(text: str) -> str:
    _parse(text)
    return text


def _parse(text: str) -> _Entry:
    parts = _WITH_PORT.fullmatch(text)
    host, port = (parts["host"], int(parts["port"])) if parts else (text, None)
    with suppress(ValueError):
        host = _canonical(host.encode("idna").decode())
        if (port is None or 0 < port < 2**16) and (_NAME.fullmatch(host) or ip_address(host)):
            return _Entry(host, port)
    raise ValueError(f"{text!r} is not a name, *.domain or an address, with or without a :port")


def _canonical(host: str) -> str:
    try:
        return str(ip_address(host.strip("[]")))
    except ValueError:
        return host.lower().removesuffix(".")


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        # These forms lead to the IPv4 address inside them.
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return _is_public(inner)
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)
