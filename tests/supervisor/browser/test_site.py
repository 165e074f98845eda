import base64
import json
from urllib.parse import quote

import pytest
import trio
import trio.testing
from hypothesis import given, settings
from hypothesis import strategies as st

from tympan.supervisor.browser.devtools import Connection, Disconnected
from tympan.supervisor.browser.long_messages import LongString
from tympan.supervisor.browser.messages import MAX_WARNING_CHARS, MAX_WARNINGS, Document
from tympan.supervisor.browser.site import Site

quick = settings(max_examples=50, derandomize=True, deadline=None, database=None)
names = st.text(st.characters(codec="utf-8", exclude_characters="/"), min_size=1)


@quick
@given(st.lists(names.filter(lambda name: name.strip(".")), min_size=1, max_size=3).map("/".join))
def test_a_file_of_any_name_is_served_to_its_own_origin_alone(path):
    document = Document({path: b"content"}, path)
    site = Site(document)
    assert site.respond(site.entry_url, "Document").body == b"content"
    assert site.respond(f"{site.origin}.invalid/{quote(path)}", "Image") is None
    assert site.respond(Site(document).entry_url, "Document") is None


@quick
@given(st.text(), st.integers(0, 3 * MAX_WARNINGS), st.integers(1, 200))
def test_warnings_are_bounded_and_printable(name, count, repeats):
    site = Site(Document({}))
    for number in range(count):
        site.respond(f"{site.origin}/{number}-{quote(name * repeats)}", "Image")
    assert len(site.warnings) == min(count, MAX_WARNINGS)
    for warning in site.warnings:
        assert len(warning.url) <= MAX_WARNING_CHARS
        assert warning.url.isprintable()
        assert site.origin not in warning.url


@quick
@given(st.binary(min_size=1, max_size=20), st.integers(0, 30_000), st.integers(500, 100_000))
def test_a_body_crosses_the_pipe_whole_however_it_is_cut(unit, repeats, piece):
    heard = []

    async def echo():
        pipe, back = trio.testing.MemorySendStream(), trio.testing.MemoryReceiveStream()
        connection, wire = Connection(), bytearray()

        async def call():
            answer = await connection.call("Echo", body=unit * repeats, name='"}}')
            if isinstance(answer["body"], LongString):
                answer["body"] = answer["body"].getvalue().decode()
            heard.append(answer)

        async def trickle():
            back.put_data(wire[:piece]) if wire else back.put_eof()
            del wire[:piece]

        back.receive_some_hook = trickle
        async with trio.open_nursery() as calls, trio.open_nursery() as sending:
            calls.start_soon(call)
            calls.start_soon(call)
            sending.start_soon(connection.send, pipe)
            await trio.testing.wait_all_tasks_blocked()
            for command in map(json.loads, pipe.get_data_nowait().split(b"\0")[:-1]):
                answer = {"id": command["id"], "result": command["params"]}
                wire += json.dumps(answer).encode() + b"\0"
            with pytest.raises(Disconnected):
                await connection.receive(back)
            sending.cancel_scope.cancel()

    trio.run(echo)
    assert heard == [{"name": '"}}', "body": base64.b64encode(unit * repeats).decode()}] * 2
