"""The client's sources that are not a page of its own: web addresses and office files."""

import pytest

from tests import offices
from tests.hosts import hosting
from tests.pdfs import text_of
from tympan.board import client as tympan


@pytest.mark.slow
def test_an_address_is_printed_and_pictured_as_its_visitor(serve):
    with hosting() as host:
        host.pages["/"] = (200, {"Content-Type": "text/html"}, b"<p>Report")
        ada = serve("real", export_allow_hosts=f"127.0.0.1:{host.port}").user()
        page = tympan.Url(host.url, headers={"X-Key": "k"}, cookies={"a": "1"}, user_agent="Me")
        with tympan.Client(ada.server.url, ada.token) as client:
            assert text_of(client.export(page).pdf) == "Report"
            job = client.submit_export(page, format="png", filename="report")
            result = client.export_result(job.id)
    assert (result.pdf, result.picture[:4]) == (b"", b"\x89PNG")
    assert result.files == {"report.png": result.picture}
    visits = [(sent["X-Key"], sent["Cookie"], sent["User-Agent"]) for sent in host.asked("/")]
    assert visits == [("k", "a=1", "Me")] * 2


def test_a_host_that_is_not_allowed_is_refused_by_name(client):
    with hosting() as host:
        for options, source, setting in (
            ({}, tympan.Url(host.url), "export_allow_hosts"),
            ({"webhook": host.url}, tympan.Html("<p>Hello"), "webhook_allow_hosts"),
        ):
            with pytest.raises(tympan.TympanError, match=setting) as refused:
                client.export(source, **options)
            assert refused.value.code == "forbidden"
    assert host.connections == 0


@pytest.mark.slow
@offices.needs_libreoffice
def test_office_files_go_by_path_or_by_name(client, tmp_path):
    (path := tmp_path / "møte.docx").write_bytes(offices.docx("One", "Two"))
    result = client.export(tympan.Office(str(path)), page_ranges="2")
    assert (result.filename, text_of(result.pdf)) == ("møte.pdf", "Two")

    both = tympan.Office({"a.docx": path, "b.odt": offices.odt("Three")})
    assert list(client.export(both).files) == ["a.pdf", "b.pdf"]
    assert text_of(client.export(both, finish=[{"op": "merge"}]).pdf) == "One\nTwo\nThree"

    locked = {"a.docx": offices.encrypted_docx("sesame", "Hidden")}
    marked = tympan.Office(locked, password="sesame", options={"watermark": "COPY"})
    assert "".join(text_of(client.export(marked).pdf).split()) == "HiddenCOPY"


def test_an_office_file_needs_its_name(client):
    with pytest.raises(TypeError, match="with its name"):
        client.export(tympan.Office(b"PK"))
