"""What is large passes between the browser and the server in pieces."""

import base64
import io
import json
import random
import tracemalloc

import pypdf
import pytest
import trio
import trio.testing
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tests.supervisor.browser.support import RED, pages, problems, running, shows_red
from tympan.supervisor.browser.devtools import Connection, Disconnected
from tympan.supervisor.browser.links import remove_origin
from tympan.supervisor.browser.long_messages import LONG_BYTES, LongMessage, LongString

MIB = 2**20
ORIGIN = "http://0123456789abcdef.tympan.localhost"
awkward = st.lists(st.sampled_from(["\\", '"', "u", "0", "é", "😀", "\n", "NaN"]), min_size=1)
quick = settings(max_examples=30, derandomize=True, deadline=None, database=None)


def in_pieces(message, size):
    wire = json.dumps(message).encode()
    long = LongMessage(wire[:size])
    for start in range(size, len(wire), size):
        long.add(wire[start : start + size])
    return long.finish(b"")


def long_text(letters):
    return "".join(letters) * (3 * LONG_BYTES // len(letters))


@quick
@given(awkward, st.integers(200, 5000))
def test_an_answer_keeps_its_long_strings_whole(letters, size):
    short, long = "".join(letters), long_text(letters)
    result = in_pieces({"id": 1, "result": [long, short, f"{long}."]}, size)["result"]
    first, last = (json.loads(b'"%b"' % string.getvalue()) for string in result[::2])
    assert (first, result[1], last) == (long, short, f"{long}.")


@quick
@given(awkward, st.integers(200, 5000))
def test_an_event_keeps_the_beginning_of_a_long_string_and_all_that_follows(letters, size):
    short, long = "".join(letters), long_text(letters)
    cut, after = in_pieces({"method": "A", "params": [long, short]}, size)["params"]
    assert after == short
    assert LONG_BYTES // 12 <= len(cut) < LONG_BYTES + size + 6
    assert long.startswith(cut[:-1])  # The last character may be half of a surrogate pair.


async def test_an_event_of_very_many_values_is_dropped_and_the_next_is_heard():
    connection, pipe, heard = Connection(), trio.testing.MemoryReceiveStream(), []
    connection.listeners["tab"] = lambda event, details: heard.append(event)
    for event, count in (("Huge", 2 * MIB), ("Long", 100_000), ("Short", 1)):
        message = {"method": event, "params": {"args": [1] * count}, "sessionId": "tab"}
        pipe.put_data(json.dumps(message).encode() + b"\0")
    pipe.put_eof()
    receive_some = pipe.receive_some
    pipe.receive_some = lambda: receive_some(2**16)
    with pytest.raises(Disconnected):
        await connection.receive(pipe)
    assert heard == ["Long", "Short"]


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("a/b/next.html?to=/x#y", "next.html?to=/x#y"),
        ("a/bc/\\(1\\).pdf", "../bc/\\(1\\).pdf"),
        ("a/b/", "./"),
        ("a/b//c", ".//c"),
        ("#top", "../../#top"),
    ],
)
async def test_each_of_very_many_links_is_made_relative_wherever_it_lies(address, expected):
    link = f"/URI ({ORIGIN}/{address})>>\n"
    pdf = bytearray(link.encode() * 20_000)
    await remove_origin(memoryview(pdf), f"{ORIGIN}/a/b/index.html")
    assert set(pdf.decode().splitlines()) == {f"/URI ({expected})".ljust(len(link) - 3) + ">>"}


def noise(side, kind):
    picture = Image.frombytes("RGB", (side, side), random.Random(0).randbytes(3 * side * side))
    picture.paste(RED, (0, 0, side // 4, side // 4))
    picture.save(file := io.BytesIO(), kind, quality=100)
    return file.getvalue()


async def test_a_large_pdf_is_in_memory_less_than_twice(tmp_path):
    files = {"noise.jpg": noise(2000, "JPEG")}
    async with running(tmp_path) as rig:
        await rig.print("warm")
        tracemalloc.start()
        try:
            printed = await rig.print("<img src=noise.jpg width=500><a href=b.html>b</a>", files)
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
    assert 6 * MIB < len(printed.pdf) > peak / 2
    [link] = pypdf.PdfReader(io.BytesIO(printed.pdf)).pages[0]["/Annots"]
    assert link.get_object()["/A"]["/URI"] == "b.html"


async def test_a_long_header_goes_back_to_the_browser_whole(tmp_path):
    logo = base64.b64encode(noise(300, "PNG")).decode()
    header = f'<img src="data:image/png;base64,{logo}" height=80> "Å" \\ side'
    async with running(tmp_path) as rig:
        printed = await rig.print("body", header_html=header, footer_html=header)
    assert shows_red(printed)
    assert pages(printed)[0].count('"Å" \\ side') == 2


@pytest.mark.parametrize(("size", "is_kept"), [(9, True), (MIB, True), (23 * MIB, False)])
def test_the_body_of_a_request_is_whole_or_null(size, is_kept):
    entry = b'{"bytes":"%b"}' % (b"A" * size)
    long = LongMessage(b'{"method":"Fetch.requestPaused","params":[', keeps_body=True)
    for start in range(0, len(entry), LONG_BYTES):
        long.add(entry[start : start + LONG_BYTES])
    body = long.finish(b"]}")["params"][0]["bytes"]
    assert (body and LongString.of(body).getvalue()) == (b"A" * size if is_kept else None)


async def test_what_a_page_sends_or_says_at_length_is_not_kept(tmp_path):
    page = """<script>
      const long = '"\\\\é'.repeat(1e6), address = 'a'.repeat(1e6);
      alert(long);
      new WebSocket('ws://' + location.host + '/' + address);
      new Worker(URL.createObjectURL(new Blob([`console.log('a'.repeat(1e7))`])));
      Promise.all([fetch('data.txt?' + address, {method: 'POST', body: long}),
                   fetch('data:,' + address.repeat(10))])
        .then(([answer]) => answer.text()).then(text => document.body.innerHTML = `<p>${text}`);
    </script><body>"""
    async with running(tmp_path) as rig:
        await rig.print("warm")
        tracemalloc.start()
        try:
            printed = await rig.print(page, {"data.txt": b"answered"}, wait_for="p")
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
    assert pages(printed) == ["answered"]
    assert {(code, url[:5]) for code, url in problems(printed)} == {("asset_blocked", "ws://")}
    assert peak < 4 * MIB
