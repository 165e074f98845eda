"""Requests from the server to other hosts, which reach only the hosts that the operator allows.

A name is looked up once, each of its addresses is judged, and the connection goes to an address
that passed. So a name that changes its answer gains nothing. No redirect is followed here: whoever
wants to follow one sends a new request, which is checked like the first.
"""

import base64
import socket
import ssl
from collections.abc import AsyncIterable, AsyncIterator, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass, field

import httpx
import trio

from .hosts import PORTS, AllowedHosts

CONNECT_SECONDS = 3.0
MAX_URL_CHARS = 8192

_KEPT_HOSTS = 20
_LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=12)

Body = bytes | AsyncIterable[bytes] | None


class NotAllowed(Exception):
    """The operator's list rules the address out. The message says why, and does not quote it."""


class HostNotAllowed(NotAllowed):
    """Another entry in the list would allow it."""


class NotReached(Exception):
    """An allowed host could not be found, or took no connection."""

    def __init__(self, message: str, error: str = "net::ERR_CONNECTION_FAILED") -> None:
        super().__init__(message)
        self.error = error  # what a browser would call it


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
        if url.scheme not in PORTS or not self._hosts.lists(*endpoint(url)):
            raise HostNotAllowed(f"Its host is not in {self._setting}.")
        if len(address) > MAX_URL_CHARS:
            raise NotAllowed(f"The address is longer than {MAX_URL_CHARS} characters.")
        if not (endpoint(url)[0] and 0 < endpoint(url)[1] < 2**16):
            raise NotAllowed("The address is malformed.")
        return url

    async def addresses(self, url: httpx.URL) -> list[str]:
        """Those of a listed host that may be connected to."""
        name, port = endpoint(url)
        try:
            found = await trio.socket.getaddrinfo(name.encode(), port, type=socket.SOCK_STREAM)
        except OSError:
            message = "Its host's name could not be resolved."
            raise NotReached(message, "net::ERR_NAME_NOT_RESOLVED") from None
        addresses = dict.fromkeys(str(each[0]) for *_, each in found)
        if permitted := [each for each in addresses if self._hosts.may_connect(each, port)]:
            return permitted
        raise HostNotAllowed(f"Its host has a private address, which is not in {self._setting}.")

    def connections(self) -> "Connections":
        """For a series of requests. The caller closes it."""
        assert self._tls
        return Connections(self, self._tls)

    @asynccontextmanager
    async def send(
        self,
        method: str,
        address: str,
        headers: Mapping[str, str],
        body: Body = None,
        *,
        silence_seconds: float,
    ) -> AsyncIterator[httpx.Response]:
        """Gives the answer with its body unread. The caller bounds its size and the whole time.

        Once connected, a failure is one of httpx's errors. A user and a password in the address
        are sent as Basic authentication, unless `headers` has another.
        """
        url = self.listed(address)
        if url.userinfo and "authorization" not in map(str.lower, headers):
            pair = base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
            headers = {**headers, "Authorization": f"Basic {pair}"}
        async with (
            aclosing(self.connections()) as connections,
            connections.send(method, url, headers, body, silence_seconds) as answer,
        ):
            yield answer


@dataclass
class _Host:
    # Each name has a pool of its own, since a connection's certificate was checked for one name.
    # A bare transport has no cookie jar, no proxy from the environment and no log of URLs.
    transport: httpx.AsyncHTTPTransport
    addresses: list[str] = field(default_factory=list)  # The one that last worked comes first.
    looking_up: trio.Lock = field(default_factory=trio.Lock)
    users: int = 0
    has_answered: bool = False


class Connections:
    """Keeps the addresses that were checked, and the connections to them, until it is closed."""

    def __init__(self, outbound: Outbound, tls: ssl.SSLContext) -> None:
        self._outbound, self._tls = outbound, tls
        self._hosts: dict[tuple[str, int], _Host] = {}

    @asynccontextmanager
    async def send(
        self,
        method: str,
        url: httpx.URL,
        headers: Mapping[str, str],
        body: Body,
        silence_seconds: float | None,
    ) -> AsyncIterator[httpx.Response]:
        """As `Outbound.send`, for what `Outbound.listed` gave."""
        sent = httpx.Headers(headers, "utf-8")
        sent["host"] = url.netloc.decode()
        extensions = {
            "sni_hostname": endpoint(url)[0].removesuffix("."),  # The certificate must be for it.
            "timeout": httpx.Timeout(silence_seconds, connect=CONNECT_SECONDS).as_dict(),
        }
        request = httpx.Request(method, url, headers=sent, content=body, extensions=extensions)
        async with self._using(url) as host:
            answer = None
            if host.has_answered and method in ("GET", "HEAD"):
                # The host may have closed a connection just as it was used again.
                with suppress(httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError):
                    answer = await _ask(host, request)
            answer = answer or await _ask(host, request)
            async with aclosing(answer):
                yield answer

    async def aclose(self) -> None:
        """It can be used again afterwards."""
        hosts, self._hosts = self._hosts, {}
        for host in hosts.values():
            await host.transport.aclose()

    @asynccontextmanager
    async def _using(self, url: httpx.URL) -> AsyncIterator[_Host]:
        if (host := self._hosts.get(key := endpoint(url))) is None:
            transport = httpx.AsyncHTTPTransport(verify=self._tls, limits=_LIMITS)
            host = self._hosts[key] = _Host(transport)
        host.users += 1
        try:
            async with host.looking_up:
                host.addresses = host.addresses or await self._outbound.addresses(url)
            yield host
        finally:
            host.users -= 1
            if not host.users and len(self._hosts) > _KEPT_HOSTS:
                self._hosts.pop(key, None)
                await host.transport.aclose()


async def _ask(host: _Host, request: httpx.Request) -> httpx.Response:
    failure: BaseException | None = None
    for address in host.addresses:
        request.url = request.url.copy_with(host=address)
        try:
            answer = await host.transport.handle_async_request(request)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            failure = error
        else:
            host.addresses = sorted(host.addresses, key=address.__ne__)
            host.has_answered = True
            return answer
    raise _not_reached(failure)


def _not_reached(failure: BaseException | None) -> NotReached:
    is_late = isinstance(failure, httpx.ConnectTimeout)
    while failure and not isinstance(failure, ssl.SSLError):
        failure = failure.__cause__ or failure.__context__
    if isinstance(failure, ssl.SSLCertVerificationError):
        message = "Its host's certificate is not trusted, has expired or is for another name."
        return NotReached(message, "net::ERR_CERT_AUTHORITY_INVALID")
    if failure:
        return NotReached("Its host did not agree on TLS.", "net::ERR_SSL_PROTOCOL_ERROR")
    error = "net::ERR_CONNECTION_TIMED_OUT" if is_late else "net::ERR_CONNECTION_REFUSED"
    return NotReached("Its host could not be reached.", error)


def endpoint(url: httpx.URL) -> tuple[str, int]:
    return url.raw_host.decode(), PORTS[url.scheme] if url.port is None else url.port
