"""Tympan as an operator has it: outside the checkout, and run by an ordinary user."""

import io
import json
import os
import pwd
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pikepdf
import psutil
from PIL import Image

from tests import offices
from tests.board.exports.finishing.books import book
from tests.einvoices import SALE, cii, mail, page
from tests.hosts import hosting
from tests.months import MONTH, THREE, decisions, reconcile, zipped
from tests.pdfs import text_of
from tests.servers import ENVIRONMENT, ROOT, Client, Server, until
from tests.supervisor.workbooks import books

SYSTEM_PYTHON = "/usr/bin/python3"
USER = pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")
SAMPLES = ROOT / "static" / "samples"
SHELL = "chromium-headless-shell"


def attempt(*command):
    return subprocess.run(command, cwd=ROOT, env=ENVIRONMENT, capture_output=True, text=True)


def run(*command):
    done = attempt(*command)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def build_wheel(folder):
    """By way of the sdist, which must therefore be complete too."""
    hatchling = [sys.executable, "-m", "hatchling", "build", "-d", folder, "-t"]
    run(*hatchling, "sdist")
    run("tar", "-xf", *folder.glob("*.tar.gz"), "-C", folder)
    [source] = folder.glob("tympan-*/")
    run("sh", "-c", 'cd "$0" && exec "$@"', source, *hatchling, "wheel")
    [wheel] = folder.glob("*.whl")
    return wheel


class Home:
    """The user's folder. All that is on their PATH is in its `bin`, and Python is not."""

    def __init__(self, folder):
        self.folder, self.bin = folder, folder / "bin"
        self.bin.mkdir()
        self.path, self.wrapper = str(self.bin), []

    def install_binary(self, binary):
        shutil.copy(binary, self.bin)

    def install_with_pip(self, *installs):
        venv = self.folder / "venv"
        run(SYSTEM_PYTHON, "-m", "venv", "--without-pip", venv)
        pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python"]
        for arguments in installs:
            run(*pip, "install", "--no-compile", *arguments)
        (self.bin / "tympan").symlink_to(venv / "bin/tympan")

    def add_browser(self):
        (self.bin / SHELL).symlink_to(shutil.which(SHELL))
        (self.bin / "soffice").symlink_to(shutil.which("soffice"))

    @property
    def tympan(self):
        """The command. The folder becomes the user's, but nothing that a link in it leads to."""
        for path in (self.folder, *self.folder.rglob("*")):
            with suppress(FileNotFoundError):
                os.lchown(path, USER.pw_uid, USER.pw_gid)
        ids = [f"--reuid={USER.pw_uid}", f"--regid={USER.pw_gid}", "--clear-groups"]
        become = [] if os.geteuid() else ["setpriv", *ids]
        place = ["-C", self.folder, f"HOME={self.folder}", f"PATH={self.path}", "LC_ALL=C"]
        return [*become, *self.wrapper, "env", *place, "tympan"]

    @contextmanager
    def serving(self, **settings):
        """Gives the server, and a user's client."""
        settings |= dict.fromkeys(("export_allow_hosts", "webhook_allow_hosts"), "127.0.0.1")
        with closing(Server(self.folder, **settings)) as server:
            token = server.token("ada")
            server.start(self.tympan)
            with Client(server, token) as ada:
                yield server, ada


def check_layers(server, ada):
    layers = ada.get("/api/status").json()["confinement"]
    assert {name: it["reason"] for name, it in layers.items() if not it["active"]} == {}
    assert {"browser_sandbox", "browser_network_namespace"} <= layers.keys()

    ours, found = _status_of(server.process), list(_renderers(server))
    assert {renderer["Uid"][0] for renderer in found} == {str(USER.pw_uid)}
    assert all(len(renderer["NSpid"]) > len(ours["NSpid"]) for renderer in found)
    assert any(_filters(renderer) > _filters(ours) for renderer in found)


def check_exports(ada):
    assert text_of(ada.export("<p>Blåbær").content) == "Blåbær"
    notes = "# Notes\n\n```python\nimport trio\n```\n\nwww.example.com"
    assert "import trio" in text_of(_export(ada, markdown=notes))
    for template, sample in (("cv", "cv.json"), ("invoice", "invoice-data.json")):
        data = json.loads((SAMPLES / sample).read_text())
        assert text_of(_export(ada, template=template, data=data))
    # This needs the dictionaries, the list of time zones, and the task that finishes a PDF.
    narrow = "<p lang=nb style='hyphens: auto; width: 0'>syltetøy"
    options = {"timezone": "Europe/Oslo", "footer_html": "<p>foot", "header_from": 2}
    finished = text_of(_export(ada, html=narrow, options=options))
    assert (finished.isalpha(), "".join(filter(str.isalpha, finished))) == (False, "syltetøy")


def check_finishing(ada):
    """Each step needs libraries or data that are loaded by name."""
    data = json.loads((SAMPLES / "invoice-data.json").read_text())
    options = {"factur_x": True, "pdfua": True, "finish": [{"op": "stamp", "text": "نسخة"}]}
    invoice = _export(ada, template="invoice", data=data, options=options)
    compared = ada.compare(invoice, (SAMPLES / "order.csv").read_bytes()).json()
    assert (compared["verdict"], compared["invoice"]["read_from"]) == ("match", "text+xml")
    merged = _export(ada, template="invoice", data=[data, data], options={"pdfa": "1b"})
    assert text_of(merged).count("Page 1 of 1") == 2

    def finish(pdfs, *steps):
        Image.new("RGB", (900, 900), "teal").save(picture := io.BytesIO(), "WEBP")
        files = [*(("files", ("a.pdf", pdf)) for pdf in pdfs), ("assets", ("a.webp", picture))]
        response = ada.post("/api/pdfs", files=files, data={"finish": json.dumps(steps)})
        assert response.status_code == 200, response.text
        return response.content

    mark, title = {"op": "watermark", "file": "a.webp"}, {"op": "metadata", "title": "Både"}
    archived = finish(
        [merged, invoice],
        {"op": "merge"},
        mark,
        {"op": "shrink"},
        title,
        {"op": "pdfa", "level": "3b"},
    )
    [described] = json.loads(finish([archived], {"op": "describe"}))["pdfs"]
    assert (described["pages"], described["metadata"]["pdfa"]) == (3, "3b")
    form = book("a", form=True)
    assert "value a2" in text_of(finish([form], {"op": "flatten"}))
    assert finish([form], {"op": "split"})[:2] == b"PK"
    locked = [finish([form], {"op": "encrypt", "user_password": "x"}) for _ in range(2)]
    opened = [pikepdf.open(io.BytesIO(each), password="x") for each in locked]
    assert len({pdf.encryption.encryption_key for pdf in opened}) == 2


def check_comparisons(ada):
    assert ada.compare(profile="strict").json()["verdict"] == "match"
    order = (SAMPLES / "order.csv").read_text().encode("utf-16")
    compared = ada.compare((SAMPLES / "invoice.pdf").read_bytes(), order, previews=True)
    assert compared.json()["verdict"] == "discrepancies"
    preview = ada.get(f"/api/jobs/{compared.headers['Tympan-Job']}/outputs/page-1.png")
    assert preview.content.startswith(b"\x89PNG")
    # The codecs, the mail parser and the readers of workbooks are all loaded by name.
    invoice = mail({"a.xml": cii().decode().encode("utf-16"), "a.pdf": page()})
    rows = [["SKU", "Qty", "Unit price"], *([x.sku, x.qty, x.price] for x in SALE.items)]
    for workbook in (books.xlsx, books.xls, books.ods):
        compared = ada.compare(invoice, workbook(books.Sheet("Orders", rows))).json()
        assert (compared["verdict"], compared["invoice"]["read_from"]) == ("match", "text+xml")
    sheets = {
        "receipts": (MONTH / "receipts.csv").read_bytes(),
        "suppliers": books.xlsx(books.Sheet("All", [["Supplier", "Other names"], ["Elm", "E"]])),
        "register": b"supplier,number\nAlder Office Supplies,A-9001",
    }
    month = reconcile(ada, [("a.zip", zipped(THREE))], **sheets)
    assert [decision for _, decision in decisions(month)] == ["duplicate", "pay", "dispute"]


def check_office(ada):
    """LibreOffice is loaded into one of the program's own processes."""
    files = {"files": ("a.docx", offices.encrypted_docx("x", "Blåbær"))}
    response = ada.post("/api/exports", files=files, data={"password": "x"})
    assert response.status_code == 200, response.text
    assert text_of(response.content) == "Blåbær"


def check_other_hosts(ada):
    """The code that reaches them is imported only when it is first used."""
    with hosting() as host:
        host.pages["/"] = (200, {"Content-Type": "text/html"}, b"<p>Report")
        host.pages["/hook"] = b""
        source, hook = {"url": host.url, "options": {"format": "webp"}}, f"{host.url}/hook"
        response = ada.post("/api/exports", json=source, headers={"Tympan-Webhook": hook})
        assert response.content[8:12] == b"WEBP", response.text
        until(lambda: host.asked("/hook"))


def check_cockpit(ada):
    assert "<script" in ada.get("/").text
    static = ROOT / "static"
    for path in (*static.glob("app/**/*.[cj]*s"), *static.glob("samples/**/*.*")):
        served = ada.get(f"/static/{path.relative_to(static)}")
        assert served.content == path.read_bytes(), path
    with ada.socket() as socket:
        assert socket.call("board.subscribe")["gates"].keys() == {"export", "compare"}


def check_everything(server, ada):
    check_exports(ada)
    check_finishing(ada)
    check_layers(server, ada)
    check_comparisons(ada)
    check_office(ada)
    check_other_hosts(ada)
    check_cockpit(ada)


def _export(ada, **source):
    response = ada.post("/api/exports", json=source)
    assert response.status_code == 200, response.text
    return response.content


def _status_of(process):
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return {name: value.split() for name, _, value in (line.partition(":") for line in lines)}


def _filters(status):
    return int(status["Seccomp_filters"][0])


def _renderers(server):
    for process in server.descendants():
        with suppress(psutil.Error, OSError):
            if "--type=renderer" in " ".join(process.cmdline()):
                yield _status_of(process)
