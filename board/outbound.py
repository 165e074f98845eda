"""Requests from the server to other hosts, which reach only the hosts that the operator allows.

A name is looked up once, each of its addresses is judged, and the connection goes to an address
that passed. So a name that changes its answer gains nothing. No redirect is followed here: whoever
wants to follow one sends a new request, which is checked like the first.
"""

import socket
from collections.abc import AsyncIterable, AsyncIterator, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager, suppress

import httpx
import trio

from .hosts import AllowedHosts

CONNECT_SECONDS = 3.0
MAX_URL_CHARS = 8192

_PORTS = {"http": 80, "https": 443}


class NotAllowed(Exception):
    """The operator's list rules the address out. The message says why, and does not quote it."""


class NotReached(Exception):
    """An allowed host could not be found, or took no connection."""


class Outbound:
    def __init__(self, allowed: Sequence[str], setting: str) -> None:
        """`setting` is the name of the list, for messages."""
        self._hosts, self._setting = AllowedHosts(allowed), setting
        self._tls = httpx.create_ssl_context() if allowed else None

    def listed(self, address: str) -> httpx.URL:
        """The address, if the list has its host. This looks nothing up."""
        try:
            url = httpx.URL(address)
        except (httpx.InvalidURL, ValueError):
            raise NotAllowed("The address is malformed.") from None
        if url.scheme not in _PORTS or not self._hosts.lists(*endpoint(url)):
            raise NotAllowed(f"Its host is not in {self._setting}.")
        if len(address) > MAX_URL_CHARS:
            raise NotAllowed(f"The address is longer than {MAX_URL_CHARS} characters.")
        return url

    async def addresses(self, url: httpx.URL) -> list[str]:
        """Those of a listed host that may be connected to."""
        name, port = endpoint(url)
        try:
            found = await trio.socket.getaddrinfo(name.encode(), port, type=socket.SOCK_STREAM)
        except OSError:
            raise NotReached("Its host's name could not be resolved.") from None
        addresses = dict.fromkeys(str(each[0]) for *_, each in found)
        if permitted := [each for each in addresses if self._hosts.may_connect(each, port)]:
            return permitted
        raise NotAllowed(f"Its host has a private address, which is not in {self._setting}.")

    @asynccontextmanager
    async def send(
        self,
        method: str,
        address: str,
        headers: Mapping[str, str],
        body: bytes | AsyncIterable[bytes] | None = None,
        *,
        silence_seconds: float,
    ) -> AsyncIterator[httpx.Response]:
        """Gives the answer with its body unread. The caller bounds its size and the whole time.

        Once connected, a failure is one of httpx's errors.
        """
        url = self.listed(address)
        assert self._tls
        sent = httpx.Headers(headers, "utf-8")
        sent["host"] = url.netloc.decode()
        extensions = {
            "sni_hostname": endpoint(url)[0],  # which the certificate must be for
            "timeout": httpx.Timeout(silence_seconds, connect=CONNECT_SECONDS).as_dict(),
        }
        # A bare transport has no cookie jar, no proxy from the environment and no log of URLs.
        async with httpx.AsyncHTTPTransport(verify=self._tls) as transport:
            answer = None
            for permitted in await self.addresses(url):
                pinned = url.copy_with(host=permitted)
                request = httpx.Request(
                    method, pinned, headers=sent, content=body, extensions=extensions
                )
                with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                    answer = await transport.handle_async_request(request)
                    break
            if answer is None:
                doubt = ", or its certificate is not trusted" if url.scheme == "https" else ""
                raise NotReached(f"Its host could not be reached{doubt}.")
            async with aclosing(answer):
                yield answer


def endpoint(url: httpx.URL) -> tuple[str, int]:
    return url.raw_host.decode(), _PORTS[url.scheme] if url.port is None else url.port
