"""What people do on the export page and among the PDF tools."""

import io
import json
import zipfile

from playwright.sync_api import expect

from tests.servers import ROOT

INVOICE = json.loads((ROOT / "static/samples/invoice-data.json").read_text())


def as_file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def choose(page, name, content, control="files"):
    page.locator(f"[name={control}]").set_input_files(as_file(name, content))


def use_source(page, name):
    page.locator(f".export-tabs label:has([value={name}])").click()


def save_as(page, name):
    page.locator(f".export-formats label:has([value={name}])").click()


def controls_shown(page):
    shown = page.locator(".export-options [name]:visible")
    return set(shown.evaluate_all("controls => controls.map(({name}) => name)"))


def stored_by(page):
    """All that the browser keeps for the app, and the page's address."""
    return page.evaluate("JSON.stringify([sessionStorage, localStorage, location.href])")


def paste(page, text):
    use_source(page, "paste")
    page.locator("[name=text]").fill(text)


def submit(page):
    page.locator(".export-actions .primary:not([aria-busy])").click()


def saved(page, name):
    """The file that is offered under that name."""
    expect(page.locator(".pdf h2")).to_have_text(name)
    with page.expect_download() as started:
        page.locator(".pdf a[download]").click()
    assert started.value.suggested_filename == name
    return started.value.path().read_bytes()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
