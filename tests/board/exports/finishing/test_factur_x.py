import io
import re
from itertools import cycle

import pikepdf
import pytest
from lxml import etree

from tests.board.exports.finishing.steps_here import run_steps
from tests.board.exports.templates import en16931
from tests.board.exports.templates.invoice_variants import SAMPLE, VARIANTS
from tests.board.exports.templates.support import export
from tests.servers import ROOT, refusal
from tests.verapdf import failed_rules
from tympan.board.exports.steps.standards import FacturX
from tympan.board.problems import InvalidRequest, PdfNonconforming

ORDER = (ROOT / "static" / "samples" / "order.csv").read_bytes()
INVOICE_NAMESPACE = "urn:factur-x:pdfa:CrossIndustryDocument:invoice:1p0#"
EN_16931 = "urn:cen.eu:en16931:2017"
OWN_XML = {"op": "factur_x", "file": "own.xml"}
ACCESSIBLE = ("sample", "several categories")


def blank():
    with pikepdf.new() as pdf:
        pdf.add_blank_page()
        pdf.save(file := io.BytesIO())
    return file.getvalue()


def cii(guideline=EN_16931, root="CrossIndustryInvoice", family="standard:"):
    return (
        f'<{root} xmlns="urn:un:unece:uncefact:data:{family}{root}:100"><ExchangedDocumentContext>'
        f"<GuidelineSpecifiedDocumentContextParameter><ID>{guideline}</ID>"
        f"</GuidelineSpecifiedDocumentContextParameter></ExchangedDocumentContext></{root}>"
    ).encode()


ORDER_X = cii("urn:order-x.eu:1p0:comfort", "SCRDMCCBDACIOMessageStructure", "")


def with_own(xml, pdf=None, **step):
    return run_steps(pdf or blank(), OWN_XML | step, assets={"own.xml": xml})


def carried(content):
    """The one attachment's name, relationship and content, and the labels in the XMP."""
    with pikepdf.open(io.BytesIO(content)) as pdf:
        [(name, file)] = pdf.attachments.items()
        assert [each.objgen for each in pdf.Root.AF] == [file.obj.objgen]
        assert file.get_file().mime_type == "text/xml"
        xmp = pdf.Root.Metadata.read_bytes()
        labels = dict(re.findall(r"<fx:(\w+)[^>]*>([^<]*)<", xmp.decode()))
        labels["namespace"] = next(etree.fromstring(xmp).iter("{*}DocumentType")).nsmap["fx"]
        return name, str(file.obj.AFRelationship), file.get_file().read_bytes(), labels


def electronic(client, data, **options):
    response = export(client, "invoice", data, options={"factur_x": True, **options})
    assert response.status_code == 200, response.text
    return response.content


def test_the_sample_is_read_back_and_matches_its_order(ada):
    pdf = electronic(ada, SAMPLE, strict=True)
    name, relationship, xml, labels = carried(pdf)
    assert (name, relationship, en16931.schema_faults(xml)) == ("factur-x.xml", "/Alternative", [])
    assert labels == {
        "namespace": INVOICE_NAMESPACE,
        "DocumentType": "INVOICE",
        "DocumentFileName": "factur-x.xml",
        "Version": "1.0",
        "ConformanceLevel": "EN 16931",
    }
    result = ada.compare(pdf, ORDER).json()
    assert (result["verdict"], result["invoice"]["read_from"]) == ("match", "text+xml")


@pytest.mark.slow
@pytest.mark.parametrize(("name", "language"), list(zip(VARIANTS, cycle(["en", "nb"]))))
def test_our_reader_finds_that_page_and_xml_agree(ada, name, language):
    data = VARIANTS[name] | {"language": language}
    result = ada.compare(electronic(ada, data), ORDER).json()
    invoice, checks = result["invoice"], result["checks"]
    assert invoice["read_from"] == "text+xml"
    assert (checks["xml"], checks["totals"]) == ("passed", "passed"), result["findings"]
    assert invoice["type"] == ("credit_note" if name.startswith("credit") else "invoice")
    assert (invoice["number"], invoice["date"]) == (data["number"], data["date"])
    assert invoice["order_numbers"] == [data["order_number"]]


def test_missing_data_is_refused_by_name(ada):
    data = SAMPLE | {"number": None, "buyer": "Little Owl Press"}
    response = export(ada, "invoice", data, options={"factur_x": True})
    assert refusal(response) == (400, "invalid_request")
    fields = [error["field"] for error in response.json()["errors"]]
    assert fields == ["data.number", "data.buyer.country"]


def test_the_step_without_a_file_is_the_option(ada):
    steps = [{"op": "factur_x"}]
    by_step = electronic(ada, SAMPLE, factur_x=False, finish=steps)
    assert carried(by_step) == carried(electronic(ada, SAMPLE))


def test_a_confined_child_reads_xml_in_another_encoding(ada):
    xml = b'<?xml version="1.0" encoding="windows-1252"?><!-- \x80 -->' + cii()
    files = [("files", ("a.pdf", blank())), ("assets", ("own.xml", xml))]
    steps = '[{"op": "factur_x", "file": "own.xml"}]'
    response = ada.post("/api/pdfs", files=files, data={"finish": steps})
    assert response.status_code == 200, response.text
    assert carried(response.content)[2] == xml


@pytest.mark.slow
def test_verapdf_finds_no_fault(ada):
    accessible = {name: electronic(ada, VARIANTS[name], pdfua=True) for name in ACCESSIBLE}
    others = {
        "plain": electronic(ada, SAMPLE),
        "own": with_own(cii()).content,
        "order": with_own(ORDER_X, document_type="ORDER").content,
    }
    for pdfs, flavour in ((accessible | others, "3b"), (accessible, "ua1")):
        assert failed_rules(pdfs, flavour) == {name: [] for name in pdfs}


@pytest.mark.parametrize(
    ("guideline", "profile", "name", "relationship"),
    [
        ("urn:factur-x.eu:1p0:minimum", "MINIMUM", "factur-x.xml", "/Data"),
        ("urn:factur-x.eu:1p0:basicwl", "BASIC WL", "factur-x.xml", "/Data"),
        (f"{EN_16931}#compliant#urn:factur-x.eu:1p0:basic", "BASIC", "factur-x.xml", None),
        (EN_16931, "EN 16931", "factur-x.xml", None),
        (f"{EN_16931}#conformant#urn:factur-x.eu:1p0:extended", "EXTENDED", "factur-x.xml", None),
        (f"{EN_16931}#compliant#urn:xeinkauf.de:xrechnung_3.0", "XRECHNUNG", "xrechnung.xml", None),
    ],
)
def test_own_xml_is_placed_as_its_profile_wants(guideline, profile, name, relationship):
    result = with_own(cii(guideline))
    *attachment, labels = carried(result.content)
    assert attachment == [name, relationship or "/Alternative", cii(guideline)]
    assert (labels["ConformanceLevel"], labels["DocumentFileName"]) == (profile, name)
    assert result.codes == ["xml_unchecked"]


def test_an_order_is_placed_as_order_x_wants():
    name, _, _, labels = carried(with_own(ORDER_X, document_type="ORDER_CHANGE").content)
    assert (name, labels["DocumentType"]) == ("order-x.xml", "ORDER_CHANGE")
    assert labels["namespace"] == "urn:factur-x:pdfa:CrossIndustryDocument:1p0#"


def test_a_profile_that_the_xml_contradicts_is_warned_of():
    assert with_own(cii(), profile="BASIC").codes == ["xml_unchecked", "xml_profile_differs"]


def test_new_xml_replaces_the_old_under_any_name():
    result = with_own(cii(), with_own(cii("xrechnung")).content)
    name, _, xml, labels = carried(result.content)
    assert (name, xml, labels["ConformanceLevel"]) == ("factur-x.xml", cii(), "EN 16931")
    assert "xml_replaced" in result.codes


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (b"", "not well-formed"),
        (cii()[:-3], "not well-formed"),
        (b"<Invoice/>", "root element is Invoice"),
        (ORDER_X, "root element"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]>' + cii("&b;"), "DOCTYPE"),
        (cii(""), "names no profile"),
    ],
)
def test_what_is_no_invoice_is_refused_unless_the_check_is_off(xml, cause):
    with pytest.raises(PdfNonconforming, match=f"own.xml .*{cause}"):
        with_own(xml)
    result = with_own(xml, check=False, profile="BASIC")
    assert carried(result.content)[:3] == ("factur-x.xml", "/Alternative", xml)
    assert result.codes == ["xml_invalid"]


def test_an_unknown_guideline_needs_a_profile():
    with pytest.raises(PdfNonconforming, match="unknown guideline 'ours'"):
        with_own(cii("ours"))


def test_a_pdf_without_xml_is_refused():
    with pytest.raises(InvalidRequest, match=r"no XML for a\.pdf"):
        run_steps(blank(), {"op": "factur_x"})


def test_the_templates_xml_cannot_be_given_another_profile():
    with pytest.raises(ValueError, match="only an EN 16931 invoice"):
        FacturX(op="factur_x", profile="BASIC")
