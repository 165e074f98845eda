import io
import json
import unicodedata

from pypdf import PdfReader

from tests.servers import ROOT


def sample(name):
    return json.loads((ROOT / "static" / "samples" / name).read_bytes())


def export(client, template, data, **source):
    return client.post("/api/exports", json={"template": template, "data": data, **source})


def pages_of(response):
    assert response.status_code == 200, response.text
    return [page.extract_text() for page in PdfReader(io.BytesIO(response.content)).pages]


def squeezed(text):
    # pypdf reads some Chinese characters as the radicals that share their glyphs.
    return "".join(unicodedata.normalize("NFKC", text).split())
