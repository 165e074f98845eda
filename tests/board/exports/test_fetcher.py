import gzip
import socket

import pytest
import trio

from tests.hosts import certified, hosting, silence
from tympan.board.exports import fetch_cache, fetcher
from tympan.board.exports.fetcher import Fetcher
from tympan.board.hosts import AllowedHosts, entries_for_page
from tympan.board.problems import CannotStart
from tympan.board.settings import load_settings
from tympan.supervisor.browser.messages import NotFetched, Request


class Resolver:
    """Every name is on loopback, except those that do not exist."""

    def __init__(self):
        self.asked, self.address = [], "127.0.0.1"

    async def getaddrinfo(self, host, port, *hints):
        self.asked.append(host.decode())
        if host.startswith(b"gone."):
            raise socket.gaierror
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (self.address, port))]


@pytest.fixture
async def resolver():
    trio.socket.set_custom_hostname_resolver(resolver := Resolver())
    return resolver


@pytest.fixture
def host():
    with hosting() as host:
        yield host


def job(*allowed):
    return Fetcher(allowed or ["127.0.0.1"]).for_job("ada")


def get(url, **headers):
    return Request("GET", url, headers)


async def refusal(fetching):
    with pytest.raises(NotFetched) as refused:
        await fetching
    return f"{refused.value.code}: {refused.value}"


def test_names_match_exactly_or_below_a_domain():
    hosts = AllowedHosts(["CDN.test", "*.fonts.test", "blå.test", "api.test:8443", "[::1]:81"])
    for name in ("cdn.test", "cdn.test.", "a.fonts.test", "a.b.fonts.test", "xn--bl-zia.test"):
        assert hosts.lists(name, 443)
    for name in ("a.cdn.test", "cdn.test.x", "fonts.test", "myfonts.test", "api.test", "::1"):
        assert not hosts.lists(name, 443)
    assert hosts.lists("api.test", 8443)
    assert hosts.lists("0:0::1", 81)


def test_only_a_public_or_listed_address_is_permitted():
    hosts = AllowedHosts(["cdn.test", "10.0.0.7", "127.0.0.1:81"])
    private = """127.0.0.1 0.0.0.0 10.0.0.8 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1
        :: ::1 fe80::1 fd00::1 fec0::1 ff0e::1 ::ffff:10.0.0.8 ::10.0.0.8 64:ff9b::10.0.0.8
        2002:a00:8::"""
    assert [address for address in private.split() if hosts.may_connect(address, 80)] == []
    for address in ("10.0.0.7", "127.0.0.1", "11.0.0.1", "2a00::1", "64:ff9b::11.0.0.1"):
        assert hosts.may_connect(address, 81)


def test_a_star_lists_every_name_but_only_public_addresses():
    hosts = AllowedHosts(["*", "172.16.0.0/12", "[fd00::/8]:443"])
    for host in ("a.test", "intranet", "11.0.0.1", "2a00::1", "172.31.0.1", "fd00::7"):
        assert hosts.lists(host, 443)
    for address in ("127.0.0.1", "0.0.0.0", "169.254.1.1", "::1", "::ffff:7f00:1", "172.32.0.1"):
        assert hosts.lists(address, 443) == hosts.may_connect(address, 443) == ("172." in address)
    assert not hosts.may_connect("fd00::7", 80)
    assert not AllowedHosts(["172.16.0.0/12"]).lists("app", 80)
    assert not AllowedHosts(["*:443"]).lists("a.test", 80)


def test_a_command_allows_its_pages_host_on_that_port_only():
    hosts = AllowedHosts(entries_for_page("http://ada:secret@localhost:8123/a"))
    assert (hosts.lists("localhost", 8123), hosts.may_connect("127.0.0.1", 8123)) == (True, True)
    assert (hosts.lists("localhost", 8124), hosts.may_connect("127.0.0.1", 8124)) == (False, False)
    assert entries_for_page("https://[::1]/") == ["[::1]:80", "[::1]:443"]


@pytest.mark.parametrize("name", ["a.test", "127.0.0.1", "2130706433", "0x7f.1", "[::ffff:7f00:1]"])
async def test_a_star_reaches_no_loopback_address_however_it_is_spelt(host, resolver, name):
    assert "asset_blocked" in await refusal(job("*")(get(f"http://{name}:{host.port}/")))
    assert host.connections == 0


async def test_a_job_keeps_its_connection_and_a_changed_answer_is_judged_anew(resolver):
    with hosting(keep_alive=True) as host:
        host.pages["/"] = b"here"
        request = Request("GET", f"http://app.test:{host.port}/", {}, part="page")
        jobs = Fetcher(["app.test", "127.0.0.1"])
        async with jobs.for_job("ada") as fetch:
            assert (await fetch(request)).body == b"here"
            resolver.address = "127.0.0.2"
            assert (await fetch(request)).body == b"here"
        assert "private address" in await refusal(jobs.for_job("ada")(request))
        assert (host.connections, len(host.requests), len(resolver.asked)) == (1, 2, 2)


@pytest.mark.parametrize(
    "entry", ["*a", "https://a.test", "a.test/x", "a.*.test", "a:0", "127.1", "10.0.0.1/8"]
)
def test_a_malformed_entry_stops_the_start(entry):
    with pytest.raises(CannotStart, match=r"export_allow_hosts.*is not a name"):
        load_settings({"export_allow_hosts": f"b.test, {entry}"}, {})


async def test_a_name_with_a_private_address_needs_that_address_listed(host, resolver):
    host.pages["/"] = b"here"
    request = get(f"http://user:secret@cdn.test:{host.port}/", cookie="a=1", authorization="b")
    assert "private address" in await refusal(job("cdn.test")(request))
    assert "not in export_allow_hosts" in await refusal(job("127.0.0.1")(request))
    assert host.connections == 0
    resolver.asked.clear()
    assert (await job("cdn.test", "127.0.0.1")(request)).body == b"here"
    assert resolver.asked == ["cdn.test"]  # a second answer could differ from the checked one
    [headers] = host.asked("/")
    assert dict(headers) == {"host": f"cdn.test:{host.port}", "accept-encoding": "gzip"}
    assert "resolved" in await refusal(job("gone.test")(get("http://gone.test/")))


async def test_the_certificate_must_be_for_the_name(tmp_path, resolver, monkeypatch):
    tls = certified(file := tmp_path / "cdn.pem", "cdn.test")
    with hosting(tls) as host:
        host.pages["/"] = b"here"
        right, wrong = (get(f"https://{name}.test:{host.port}/") for name in ("cdn", "other"))
        assert "certificate" in await refusal(job("*.test", "127.0.0.1")(right))
        monkeypatch.setenv("SSL_CERT_FILE", str(file))
        fetch = job("*.test", "127.0.0.1")
        assert (await fetch(right)).body == b"here"
        assert "certificate" in await refusal(fetch(wrong))


async def test_size_and_number_are_capped(host, monkeypatch):
    monkeypatch.setattr(fetcher, "MAX_FILE_BYTES", 1000)
    monkeypatch.setattr(fetcher, "MAX_JOB_BYTES", 2500)
    monkeypatch.setattr(fetcher, "MAX_JOB_REQUESTS", 4)
    packed = {"Content-Encoding": "gzip"}
    host.pages = {
        "/fits": (200, packed, gzip.compress(bytes(1000))),
        "/large": bytes(1001),
        "/swells": (200, packed, gzip.compress(bytes(100_000))),
        "/damaged": (200, packed, gzip.compress(bytes(1000))[:-9]),
        "/short": (200, {"Content-Length": 9}, b"half"),
    }
    for path, words in [
        ("/large", "larger than"),
        ("/swells", "larger than"),
        ("/damaged", "asset_unreadable"),
        ("/short", "complete answer"),
    ]:
        assert words in await refusal(job()(get(host.url + path)))
    fetch = job()
    for _ in range(2):
        assert (await fetch(get(f"{host.url}/fits"))).body == bytes(1000)
    assert "may load" in await refusal(fetch(get(f"{host.url}/fits")))
    fetch = job()
    for _ in range(4):
        assert (await fetch(get(f"{host.url}/none"))).status == 404
    assert "4 requests" in await refusal(fetch(get(f"{host.url}/none")))
    assert len(host.asked("/none")) == 4


@pytest.mark.parametrize("limit", ["FILE_SECONDS", "SILENCE_SECONDS"])
async def test_time_is_capped(host, monkeypatch, limit):
    monkeypatch.setattr(fetcher, limit, 0.1)
    host.pages["/"] = silence
    with trio.fail_after(4):
        assert "asset_stalled" in await refusal(job()(get(host.url)))


async def test_the_cache_is_bounded_and_obeys_the_host(host, monkeypatch, mock_clock):
    monkeypatch.setattr(fetch_cache, "MAX_BYTES", 250)
    host.pages = dict.fromkeys(("/a", "/b", "/c"), bytes(100))
    host.pages["/live"] = 200, {"Cache-Control": "no-store"}, b""
    fetch = job()
    for name in ("live", "live", "a", "b", "a", "c", "a", "b"):
        await fetch(get(f"{host.url}/{name}"))
    mock_clock.jump(fetch_cache.DEFAULT_SECONDS)
    await fetch(get(f"{host.url}/b"))
    assert [path[1:] for path, _ in host.requests] == ["live", "live", "a", "b", "c", "b", "b"]
