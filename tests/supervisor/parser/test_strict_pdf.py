"""Which PDFs the strict profile reads, and the reason that it gives for each of the others."""

import logging
import tracemalloc
import zlib

import pypdf
import pytest

from tests.pairs import assemble, stream
from tests.supervisor.parser.outcomes import CONTENT, TEXT, cause, refusal, result
from tests.supervisor.parser.pdf_kinds import (
    ACCEPTED,
    DEFLATED,
    FLATE,
    OVER_LIMIT,
    UNSUPPORTED,
    draw_picture,
    flate,
    plain,
    reportlab,
    with_operators,
)
from tympan.supervisor.parser.messages import MIB


@pytest.mark.parametrize("name", ACCEPTED)
def test_a_plain_pdf_is_read_however_it_was_written(name):
    assert result(ACCEPTED[name])["rows"] == result()["rows"]


@pytest.mark.parametrize(
    ("code", "reason", "pdf"),
    [
        pytest.param(code, reason, pdf, id=f"{reason}-{number}")
        for code, cases in [("invoice_unsupported", UNSUPPORTED), ("limit_exceeded", OVER_LIMIT)]
        for reason, pdfs in cases.items()
        for number, pdf in enumerate(pdfs)
    ],
)
def test_each_excluded_kind_has_its_own_reason(code, reason, pdf, monkeypatch):
    extracted = []
    monkeypatch.setattr(pypdf.PageObject, "extract_text", lambda page: extracted.append(page) or "")
    assert cause(pdf) == (code, reason)
    assert not extracted


def test_no_page_is_extracted_until_the_last_has_passed(monkeypatch):
    monkeypatch.delattr(pypdf.PageObject, "extract_text")
    refused = refusal(assemble([stream(CONTENT), stream(DEFLATED[:-1], FLATE)]))
    assert refused.extra == {"reason": "flate_truncated", "page": 2}
    assert refused.message.startswith("Page 2 ")


def test_a_feature_is_traced_to_its_page():
    def add_picture_page(canvas):
        canvas.showPage()
        draw_picture(canvas)

    assert refusal(reportlab(also=add_picture_page)).extra == {"reason": "image", "page": 2}


def test_text_that_extraction_drops_is_noticed(monkeypatch):
    monkeypatch.setattr(pypdf.PageObject, "extract_text", lambda page: "\n".join(TEXT[:-1]))
    assert cause() == ("invoice_unsupported", "unaccounted_text")


def test_an_expanding_stream_is_stopped_while_it_is_decoded():
    deflater = zlib.compressobj(1)
    data = b"".join(deflater.compress(bytes(MIB)) for _ in range(64)) + deflater.flush()
    pdf = flate(data)
    tracemalloc.start()
    try:
        assert cause(pdf) == ("limit_exceeded", "stream_too_large")
        assert tracemalloc.get_traced_memory()[1] < 16 * MIB
    finally:
        tracemalloc.stop()


def test_a_repair_is_refused_and_never_logged(caplog):
    pdf = with_operators(b"1.2.3 w")
    assert cause(pdf) == ("invoice_unsupported", "damaged_pdf")
    assert not caplog.records
    logging.disable()
    try:
        assert cause(pdf) == ("invoice_unsupported", "damaged_pdf")
    finally:
        logging.disable(logging.NOTSET)


def test_pypdf_is_configured_only_for_the_reading(monkeypatch):
    extract, limits = pypdf.PageObject.extract_text, []

    def spy(page):
        limits.append(pypdf.get_configuration().zlib_maximum_output_length)
        return extract(page)

    monkeypatch.setattr(pypdf.PageObject, "extract_text", spy)
    before = pypdf.get_configuration()
    result()
    assert limits == [2 * MIB]
    assert pypdf.get_configuration() == before


def test_running_out_of_memory_is_not_blamed_on_the_file(monkeypatch):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr(pypdf.generic.ArrayObject, "read_from_stream", exhausted)
    with pytest.raises(MemoryError):
        result()


def test_a_fault_deep_in_nested_dictionaries_takes_little_memory():
    invoice = plain(extra=["<< /A " * 24 + "?"])
    tracemalloc.start()
    try:
        assert cause(invoice) == ("invoice_unsupported", "damaged_pdf")
        assert tracemalloc.get_traced_memory()[1] < 4 * MIB
    finally:
        tracemalloc.stop()
