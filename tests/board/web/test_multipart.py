import pytest
import trio
from hypothesis import given
from hypothesis import strategies as st

from tympan.board.exports.options import Options
from tympan.board.problems import InvalidRequest, TooLarge
from tympan.board.web.multipart import MAX_PARTS, Form, as_text

HEAD = b'--edge\r\nContent-Disposition: form-data; name="f"; filename="a"\r\n\r\n'
NEAR_MISSES = [b"\r", b"\n", b"\r\n", b"-", b" ", b"x", b"--edg!", b"\r\n--", b"-" * 70]


def encode(contents):
    return b"".join(HEAD + content + b"\r\n" for content in contents) + b"--edge--\r\n"


def decode(*pieces):
    left = filter(None, pieces)

    async def source():
        return next(left, b"")

    async def read():
        form, contents = Form(source, "edge"), []
        while await form.next_part():
            contents.append(await form.read_all())
        return contents

    return trio.run(read)


FORM = encode([b"one", b"", b"two"])
WRITINGS = {
    "usual": FORM,
    "an empty part with no line of its own": FORM.replace(b"\r\n" * 3, b"\r\n" * 2),
    "blanks after each boundary": FORM.replace(b"--edge\r", b"--edge%s\r" % (b" \t" * 20)),
    "line feeds alone": FORM.replace(b"\r", b""),
    "a preamble and an epilogue": b"before\r\n" + FORM + b"after",
    "a folded head": FORM.replace(b"; ", b";\r\n "),
}


@pytest.mark.parametrize("writing", WRITINGS)
def test_a_form_may_be_split_anywhere(writing):
    body = WRITINGS[writing]
    for cut in range(len(body)):
        assert decode(body[:cut], body[cut:]) == [b"one", b"", b"two"], body[:cut]


@given(
    st.lists(st.lists(st.sampled_from(NEAR_MISSES)).map(b"".join), max_size=3), st.integers(1, 90)
)
def test_contents_arrive_unchanged(contents, size):
    body = encode(contents)
    assert decode(*(body[at : at + size] for at in range(0, len(body), size))) == contents


@pytest.mark.parametrize("byte", [b"x", b"-", b"\n"])
def test_a_part_may_be_larger_than_the_decoder_holds(byte):
    assert decode(encode([byte * 3_000_000])) == [byte * 3_000_000]


def test_a_form_cut_anywhere_is_refused():
    body = encode([b"one", b"two"]).rstrip()
    for cut in range(len(body)):
        with pytest.raises(InvalidRequest):
            decode(body[:cut])


@pytest.mark.parametrize(
    "body", [encode([b""] * (MAX_PARTS + 1)), HEAD[:20] + bytes(2**21)], ids=len
)
def test_too_many_parts_or_an_endless_head_is_refused(body):
    with pytest.raises(TooLarge):
        decode(body)


def test_long_heads_are_limited_in_all():
    def with_names_of(length):
        return encode([b""] * 1000).replace(b'"a"', b'"%s"' % (b"a" * length))

    assert len(decode(with_names_of(1024))) == 1000
    with pytest.raises(TooLarge, match="in all"):
        decode(with_names_of(1300))


def test_a_boundary_that_is_too_long_is_refused():
    with pytest.raises(InvalidRequest, match="256 characters"):
        Form(None, "b" * 257)


def test_the_longest_option_is_decoded_whole_and_a_longer_text_stays_too_long():
    longest = "😀" * 2**20
    assert Options(header_html=as_text(longest.encode())).header_html == longest
    cut = as_text(longest.encode() * 2)
    assert len(longest) < len(cut) < len(longest) + 10
