import os
import socket
import sys
from contextlib import closing

import pytest

from tests import samples
from tests.pairs import strict_csv, strict_pdf
from tests.servers import LINES
from tests.supervisor.tasks.bench import REQUEST, UNFILTERED, Bench
from tympan.supervisor.tasks.host import LimitUnproven

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs seccomp")

REFUSE = "def refuse(): raise OSError(38, 'Function not implemented')\n"
ATTEMPT = """
try:
    %s
except PermissionError:
    reply = Refused("denied", "")
"""
PDFIUM = """
import encodings.utf_16_le, pypdfium2
pypdfium2.raw.FPDF_SetSystemFontInfo(None)
def read(pdf):
    pages = []
    for page in pypdfium2.PdfDocument(pdf):
        pixels = bytes(page.render(scale=1.5).buffer)
        pages.append([page.get_textpage().get_text_range(), pixels.count(255) < len(pixels)])
    return pages
"""


@pytest.fixture
def bench(tmp_path):
    with closing(Bench(tmp_path / "witnesses")) as bench:
        yield bench


async def reasons(bench):
    return {probe.name: probe.reason for probe in await bench.probe()}


async def test_the_real_parser_compares_without_files_or_network(bench):
    async with bench.hosting(real=True):
        found = await reasons(bench)
        for name in ("parser_no_files", "parser_no_network", "parser_seccomp"):
            assert found[name] is None
        async with bench.launch() as parser:
            reply = await bench.compare(parser, REQUEST, strict_pdf(LINES), strict_csv(LINES))
    assert reply.values["verdict"] == "match"


async def test_what_is_denied_fails_without_killing_the_parser(bench, tmp_path):
    (kept := tmp_path / "kept").write_text("private")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        attempts = [
            f"open({str(kept)!r})",
            f"os.stat({str(kept)!r})",
            f"os.unlink({str(kept)!r})",
            f"open({str(tmp_path / 'new')!r}, 'w')",
            f"os.listdir({str(tmp_path)!r})",
            f"child.socket.socket().connect({listener.getsockname()})",
            "child.socket.socketpair()",
            "os.fork() or os._exit(0)",
            "os.execv('/bin/true', ['true'])",
            f"os.kill({os.getpid()}, 0)",
            "os.kill(0, 0)",
            "confine.call('ptrace', 0, 0, 0, 0)",
            "resource.prlimit(0, resource.RLIMIT_CORE, (0, 0))",
            "signal.signal(signal.SIGALRM, signal.SIG_IGN)",
        ]
        async with bench.hosting():
            for attempt in attempts:
                assert (await bench.run(ATTEMPT % attempt)).code == "denied", attempt
            assert (await bench.run(ATTEMPT % "os.kill(os.getpid(), 0)")).code == "done"


async def test_landlock_alone_keeps_files_away(bench):
    async with bench.hosting(UNFILTERED):
        found = await reasons(bench)
        assert "does not enforce seccomp" in found["parser_no_network"]
        if "refuses" in (found["parser_landlock"] or ""):
            pytest.skip("needs Landlock")
        assert found["parser_no_files"] is None
        assert (await bench.run(ATTEMPT % f"open({__file__!r})")).code == "denied"


async def test_missing_layers_have_reasons_and_stop_nothing(bench):
    async with bench.hosting(REFUSE + "confine._filter_calls = confine.restrict_files = refuse"):
        found = await reasons(bench)
        assert "refuses Landlock (Function not implemented)" in found["parser_no_files"]
        assert "refuses seccomp" in found["parser_no_network"]
        assert (await bench.run("")).code == "done"


async def test_a_parser_that_lacks_a_probed_layer_gets_no_document(bench, tmp_path):
    broken = tmp_path / "broken"
    setup = f"""{REFUSE}
def confined(real=confine.confine):
    if os.path.exists({str(broken)!r}):
        confine._filter_calls = refuse
    return real()
confine.confine = confined"""
    async with bench.hosting(setup):
        await bench.probe()
        assert (await bench.run("")).code == "done"
        broken.touch()
        with pytest.raises(LimitUnproven, match="held at start"):
            await bench.run("")


@pytest.mark.parametrize("warm", [False, True])
async def test_pdfium_reads_and_draws_fonts_that_are_not_embedded(bench, warm):
    pdf = strict_pdf(LINES)
    assert b"Helvetica" in pdf
    # If a warm-up let PDFium list the system's fonts, the child would choose one, fail to open
    # it, and silently lose the text.
    warm_up = f"read({pdf.replace(b'Helvetica', b'Unheardof')!r})" if warm else ""
    async with bench.hosting(PDFIUM + warm_up):
        for font in (b"Helvetica", b"NoSuchOne", b"DejaVuSans", b"LiberationSerif"):
            named = pdf.replace(b"Helvetica", font)
            reply = await bench.run("reply.extra['pages'] = read(order)", named)
            [(text, inked)] = reply.extra["pages"]
            assert "PEN-01" in text, font
            assert inked, font


@pytest.mark.slow
async def test_pdfium_reads_and_draws_real_invoices(bench):
    paths = samples.files("invoices", "*.pdf")
    assert paths
    async with bench.hosting(PDFIUM):
        for path in paths:
            reply = await bench.run("reply.extra['pages'] = read(order)", path.read_bytes())
            text, inked = reply.extra["pages"][0]
            assert text, path.name
            assert inked, path.name
