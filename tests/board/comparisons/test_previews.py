import io

import httpx
import pytest
from PIL import Image

from tests.servers import INVOICE, ORDER, Server, until
from tests.stepping import Stepper

OUTPUTS = ["result.json", "report.md", "comparison.csv", "manifest.json"]


def compare(user, **query):
    files = {"invoice": INVOICE, "order": ORDER}
    response = user.post("/api/comparisons", files=files, params={"profile": "auto", **query})
    return user.job(response.raise_for_status().headers["Tympan-Job"])


def test_previews_are_stored_and_listed_only_when_asked_for(server, ada):
    assert compare(ada)["outputs"] == OUTPUTS
    job = compare(ada, previews="true")
    assert job["outputs"] == [*OUTPUTS, "page-1.png"]
    picture = ada.get(f"/api/jobs/{job['id']}/outputs/page-1.png")
    assert picture.headers["Content-Type"] == "image/png"
    assert Image.open(io.BytesIO(picture.content)).convert("L").getextrema()[0] < 128
    assert not server.sql("SELECT id FROM files WHERE holder = ? AND state != 'stored'", job["id"])


@pytest.mark.parametrize(
    ("when", "previews"), [("half written", []), ("published", ["page-1.png"])]
)
def test_recovery_adopts_the_outputs_and_those_previews_that_are_whole(tmp_path, when, previews):
    stepper = Stepper(tmp_path)
    server = Server(tmp_path, chromium="none").start(stepper.command)
    try:
        ada = server.user()
        stepper.arm(f"page-1.png {when}", "die")
        with pytest.raises(httpx.TransportError):
            compare(ada, previews="true")
        server.kill()
        stepper.release()
        server.start(stepper.command)
        job = ada.ended(ada.jobs(limit=1)[0]["id"])
        assert (job["state"], job["outputs"]) == ("succeeded", OUTPUTS + previews)
        until(lambda: not server.sql("SELECT id FROM files WHERE state = 'reserved'"))
    finally:
        server.close()
