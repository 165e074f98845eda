"""Who is really asking. Anyone can write X-Forwarded-For, so only a trusted proxy's word counts."""

from collections.abc import Iterable, Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

Networks = Sequence[IPv4Network | IPv6Network]


def original_client(peer: str, forwarded_for: Iterable[str], trusted: Networks) -> str:
    """Each proxy appends its own peer. What stands before a stranger is that stranger's word."""
    client = peer
    for hop in reversed(",".join(forwarded_for).split(",")):
        if not is_trusted(client, trusted) or (address := _address(hop.strip())) is None:
            break
        client = str(address)
    return client


def is_trusted(peer: str, trusted: Networks) -> bool:
    address = _address(peer)
    return address is not None and any(address in network for network in trusted)


def _address(text: str) -> IPv4Address | IPv6Address | None:
    """Some proxies add the client's port, which would make each connection a new client."""
    if text.startswith("["):
        text = text[1:].partition("]")[0]
    elif text.count(":") == 1:
        text = text.partition(":")[0]
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return (address.ipv4_mapped if isinstance(address, IPv6Address) else None) or address
