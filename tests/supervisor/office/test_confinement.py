"""What a file, or a child that a file has taken over, can reach. Each layer is tried alone."""

import io
import os
import secrets

import pytest
from PIL import Image

from tests import offices
from tests.hosts import hosting
from tests.offices import docx, flat_odf, needs_libreoffice
from tests.supervisor.office.engine import (
    NO_LANDLOCK,
    NO_NAMESPACE,
    NO_SECCOMP,
    notices_of,
    pages_of,
    running,
    texts_of,
)
from tympan.supervisor.office.messages import LANDLOCK, MOUNT_NAMESPACE
from tympan.supervisor.tasks.host import ChildDied, LimitUnproven

pytestmark = [pytest.mark.slow, needs_libreoffice]
# With these, LibreOffice tries to follow every link, so only the confinement is in its way.
TRUSTING = """
library._SETTINGS["Office.Common/Security/Scripting"] = {"MacroSecurityLevel": 0}
loading._NEVER_UPDATE_LINKS = uno.Typed("short", 3)
"""
SECRET = "swordfish"


@pytest.fixture(scope="module", params=[LANDLOCK, MOUNT_NAMESPACE])
def one_layer(request, tmp_path_factory):
    without = NO_NAMESPACE if request.param == LANDLOCK else NO_LANDLOCK
    with running(tmp_path_factory.mktemp("office"), without + TRUSTING) as engine:
        if not (layer := engine.probe().get(request.param)) or not layer.active:
            pytest.skip(f"this system has no {request.param}")
        yield engine


@pytest.fixture
def private(tmp_path):
    (tmp_path / "secret.txt").write_text(SECRET)
    Image.new("RGB", (123, 123), "red").save(tmp_path / "secret.png")
    return tmp_path


def linking_to(folder):
    """Files that take a text or a picture from the folder's address, and which they take."""
    text, picture = f"{folder}/secret.txt", f"{folder}/secret.png"
    frame = (
        '<text:p><draw:frame svg:width="3cm" svg:height="3cm" text:anchor-type="as-char">'
        f'<draw:image xlink:href="{picture}"/></draw:frame></text:p>'
    )
    section = (
        f'<text:section text:name="S"><text:section-source xlink:href="{text}" '
        'text:filter-name="Text"/><text:p>kept</text:p></text:section>'
    )
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="99" height="99"><image xlink:href="{picture}" width="99" height="99"/>'
        '<circle r="9"/></svg>'
    )
    field = f'{{\\field{{\\*\\fldinst INCLUDEPICTURE "{picture}" \\\\d}}{{\\fldrslt}}}}'
    return [
        (offices.docx_with_linked_picture("a", picture), ".docx", picture),
        (flat_odf(frame), ".fodt", picture),
        (flat_odf(section), ".fodt", text),
        (offices.xlsx([["a", f'=_xlfn.WEBSERVICE("{text}")']]), ".xlsx", text),
        (offices.rtf(f"a{field}"), ".rtf", picture),
        (f'<html><body><p>a<img src="{picture}"></body></html>'.encode(), ".html", picture),
        (svg.encode(), ".svg", picture),
    ]


def shows_a_secret(converted):
    pictures = [each.image for page in pages_of(converted) for each in page.images]
    return SECRET in "".join(texts_of(converted)) or any(each.width == 123 for each in pictures)


def test_links_would_be_followed_if_nothing_confined_the_child(tmp_path, private):
    unconfined = "tasks.confinement.restrict = lambda *_: (None, {'nothing': None})"
    with running(tmp_path, TRUSTING + unconfined) as engine, hosting() as host:
        for content, suffix, _ in linking_to(private.as_uri())[:2]:
            assert shows_a_secret(engine.convert(content, suffix))
        engine.convert(*linking_to(host.url)[1][:2])
        assert host.connections


def test_a_link_reaches_no_file_and_no_host_and_is_named(one_layer, private):
    with hosting() as host:
        for content, suffix, address in [*linking_to(private.as_uri()), *linking_to(host.url)]:
            converted = one_layer.convert(content, suffix)
            assert not shows_a_secret(converted), suffix
            assert notices_of(converted) == [("link_left_out", address)], suffix
        assert not host.connections


def test_a_link_in_an_encrypted_file_is_named_too(engine, private):
    content, suffix, address = linking_to(private.as_uri())[0]
    converted = engine.convert(offices.encrypted_ooxml("a", content), suffix, password="a")
    assert notices_of(converted) == [("link_left_out", address)]


def test_hyperlinks_and_embedded_pictures_give_no_notice(engine):
    Image.new("RGB", (9, 9)).save(picture := io.BytesIO(), "PNG")
    word = "<w:r><w:t>word</w:t></w:r>"
    body = f'<w:p>{word}<w:hyperlink r:id="r1">{word}</w:hyperlink>{word}</w:p>'
    linked = engine.convert(offices.docx_of(body, [("hyperlink", "https://a.invalid/")]), ".docx")
    assert linked.notices == ()
    body = '<text:p><text:a xlink:href="https://a.invalid/">word</text:a></text:p>'
    linked = engine.convert(flat_odf(body), ".fodt")
    [link] = pages_of(linked)[0].annotations
    assert (link["/A"]["/URI"], linked.notices) == ("https://a.invalid/", ())
    embedded = offices.rtf(f"{{\\pict\\pngblip {picture.getvalue().hex()}}}")
    assert engine.convert(embedded, ".rtf").notices == ()


MACRO = flat_odf(
    '<table:table><table:table-row><table:table-cell table:formula="of:=MARK()"/>'
    "</table:table-row></table:table>",
    "spreadsheet",
    head='<office:scripts><office:script script:language="ooo:Basic"><ooo:libraries>'
    '<ooo:library-embedded ooo:name="Standard"><ooo:module ooo:name="M"><ooo:source-code>'
    'Function Mark()\nMark = "it " + "ran"\nEnd Function</ooo:source-code></ooo:module>'
    "</ooo:library-embedded></ooo:libraries></office:script></office:scripts>",
)


def test_a_macro_is_not_run(engine, tmp_path):
    converted = engine.convert(MACRO, ".fods")
    assert "it ran" not in texts_of(converted)[0]
    assert notices_of(converted) == [("macros_not_run", "")]
    allowed = TRUSTING + "loading._NEVER_RUN_MACROS = uno.Typed('short', 4)"
    with running(tmp_path, allowed) as careless:
        assert "it ran" in texts_of(careless.convert(MACRO, ".fods"))[0]


def test_a_child_that_is_taken_over_gets_no_further(one_layer, private):
    secret = str(private / "secret.txt")
    attempts = [
        f"open({secret!r})",
        f"open({str(private / 'new')!r}, 'w')",
        f"os.truncate({secret!r}, 0)",
        f"os.unlink({secret!r})",
        f"os.listdir({str(private)!r})",
        f"open('/proc/{os.getpid()}/environ')",
        "os.listdir('/dev/shm')",
        "open(tasks._standby.office._library._name, 'a')",
        "confine._make_socket(1)",
        "os.fork()",
        f"os.kill({os.getpid()}, 0)",
        "os.chroot('.')",
    ]
    script = f"""
os.chmod({secret!r}, 0)
result = []
for attempt in {attempts!r}:
    try:
        eval(attempt)
        result.append(attempt)
    except OSError:
        pass
"""
    assert one_layer.script(script) == []
    assert os.stat(secret).st_mode & 0o400


def test_the_scratch_folder_is_bounded_and_the_next_child_sees_nothing_of_it(one_layer):
    name = secrets.token_hex(8)
    assert one_layer.script(f"open({name!r}, 'w').close(); result = os.listdir()") == [name]
    assert one_layer.script("result = os.listdir()") == []
    fill = "for n in range(40): open(str(n), 'wb').write(bytes(2**20))\nimport time; time.sleep(30)"
    try:
        outcome = one_layer.script(fill, scratch_mb=8)
    except ChildDied as death:
        outcome = death.reason
    assert outcome in ("output", "OSError(28, 'No space left on device')")
    assert not any(
        os.path.exists(f"/dev/shm/tympan-{it.nonce}") for it in one_layer.registry.records
    )


@pytest.mark.parametrize(
    ("missing", "reason"),
    [(NO_SECCOMP, "could use the network"), (NO_LANDLOCK + NO_NAMESPACE, "could read any file")],
    ids=["network", "files"],
)
def test_without_its_confinement_a_child_is_given_no_file(tmp_path, missing, reason):
    with running(tmp_path, missing) as engine, pytest.raises(LimitUnproven, match=reason):
        engine.convert(docx("a"), ".docx")
