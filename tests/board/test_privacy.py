import base64
import json
import random
import re
from contextlib import suppress
from pathlib import Path

import psutil

from tests.pairs import strict_csv, strict_pdf
from tests.servers import ASYNC, until

MARKER = "ZQXMARKER7"
FORMS = [MARKER.encode(), MARKER.lower().encode(), MARKER.encode("utf-16-le")] + [
    base64.b64encode(b"." * shift + MARKER.encode())[4:-4] for shift in range(3)
]


def holds_marker(data):
    return any(form in data for form in FORMS)


def leaks(server):
    """Files of the server's folders, files that its processes hold open, and their arguments."""
    paths = [server.log_file, *server.data.rglob("*"), *server.temporary.rglob("*")]
    found = []
    for process in [psutil.Process(server.process.pid), *server.descendants()]:
        with suppress(psutil.Error):
            if holds_marker(f"{process.cmdline()} {process.environ()}".encode()):
                found.append(process)
    for path in Path(f"/proc/{server.process.pid}/fd").glob("*"):
        with suppress(OSError):
            if str(path.readlink()).endswith("(deleted)"):  # As a spooled upload would be.
                paths.append(path)
    for path in paths:
        with suppress(OSError):
            if holds_marker(path.name.encode() + (path.read_bytes() if path.is_file() else b"")):
                found.append(path)
    return found


def test_a_marker_in_content_names_and_skus_is_nowhere_but_with_its_owner(serve):
    server = serve("real")
    ada, olga = server.user(), server.operator()
    lines = [(MARKER, 1, "1.00")]
    invoice, order = strict_pdf(lines, compress=False), strict_csv(lines)
    page = (
        f"<title>{MARKER}</title><p>{MARKER}</p><img src='{MARKER}.png'>"
        f"<img src='https://{MARKER}.invalid/a.png'><img src='big/{MARKER}.bin'><script>"
        f"localStorage.k = document.cookie = 'k={MARKER}'; console.log('{MARKER}');"
        f"indexedDB.open('{MARKER}'); throw Error('{MARKER}')</script>"
    )
    spoolable = MARKER.encode() * 200_000 + random.Random(1).randbytes(1000)
    site = [("f", ("index.html", page)), ("f", (f"big/{MARKER}.bin", spoolable))]
    key = {"Idempotency-Key": MARKER}

    with olga.socket() as socket:
        feed = [socket.call("board.subscribe")]
        goal = ada.post("/api/goals", json={"name": MARKER}).json()["id"]
        named = {"invoice": (f"{MARKER}.pdf", invoice), "order": (f"{MARKER}.csv", order)}
        choices = {"goal": goal, "order_number": MARKER}
        marked = f'{{"{MARKER}": "{MARKER}"}}'
        naming = {"columns": f'{{"sku": "{MARKER}"}}', "same_items": marked, "profile": "strict"}
        replies = [
            ada.post("/api/exports", files=site, data={"filename": MARKER}, headers=key),
            ada.post("/api/exports", files=site, data={"strict_assets": "true"}),
            ada.post("/api/comparisons", files=named, params=choices),
            ada.post("/api/comparisons", files=named, params=naming),
            ada.compare(spoolable, order),
            ada.compare(invoice, order + f"{MARKER},many,1.00\n".encode(), profile="strict"),
        ]
        assert [reply.status_code for reply in replies] == [200, 422, 200, 400, 422, 422]
        ada.export(**{MARKER: MARKER})
        ada.get(f"/{MARKER}")
        ada.post("/api/session", json={"name": MARKER, "password": MARKER})

        waiting = ada.post("/api/exports", files=site, data={"delay": 50}, headers=ASYNC).json()
        until(lambda: olga.job(waiting["id"])["state"] == "running")
        assert leaks(server) == []
        ada.post(f"/api/jobs/{waiting['id']}/cancel")
        while feed[-1].get("job", {}).get("state") != "cancelled":
            feed.append(socket.next("job"))

    seen = [feed, olga.get("/api/status").json(), [olga.job(job["id"]) for job in olga.jobs()]]
    assert not holds_marker(json.dumps(seen).encode())
    assert leaks(server) == []
    assert not re.search(r"\bada\b", server.log)
    assert all(MARKER in json.dumps(ada.job(replies[n].headers["Tympan-Job"])) for n in range(3))

    (server.temporary / "bait").write_text(MARKER)
    assert leaks(server) == [server.temporary / "bait"]
