"""Gives a server one of everything that it keeps, and checks later that all of it opens."""

import hashlib
import json
from base64 import b64encode
from contextlib import contextmanager, suppress

import psutil

from tests.servers import ASYNC, INVOICE, Client, announcement, until

PASSWORD = "correct horse battery staple"
SAID_OF_A_JOB = ("id", "kind", "owner", "state", "created_at", "ended_at", "outputs", "details")
NOTES = "# Notes\n\nSee www.example.com[^1]\n\n```python\nimport trio\n```\n\n[^1]: A footnote."
POSTER = {
    "html": '<link rel="stylesheet" href="css/a.css"><p></p>',
    "assets": {"css/a.css": b64encode(b'p::after { content: "From the asset" }').decode()},
}


def digest(response):
    return hashlib.sha256(response.raise_for_status().content).hexdigest()


def jobs_with_keys(client):
    """Sends requests that each have an Idempotency-Key, and gives the ids of their jobs."""
    replies = [
        client.export("<p>kept</p>", {"Idempotency-Key": "html"}, filename="blåbær.pdf"),
        client.export(NOTES, {"Idempotency-Key": "markdown", "Content-Type": "text/markdown"}),
        client.compare(headers={"Idempotency-Key": "comparison"}, profile="strict"),
    ]
    return [reply.raise_for_status().headers["Tympan-Job"] for reply in replies]


def stock(server, samples):
    """Returns the client that owns it all."""
    ada = server.user()
    link = server.operator().post("/api/users", json={"name": "bob"}).raise_for_status().json()
    secret = link["link"].rpartition("#")[2]
    with Client(server, "none") as visitor:
        del visitor.headers["Authorization"]
        visitor.post(
            "/api/password", json={"link": secret, "password": PASSWORD}
        ).raise_for_status()
    jobs_with_keys(ada)
    goal = ada.post("/api/goals", json={"name": "Spring orders"}).raise_for_status().json()
    ada.compare(profile="strict", goal=goal["id"]).raise_for_status()
    pair = ((samples / name).read_bytes() for name in ("invoice.pdf", "order.csv"))
    ada.compare(*pair).raise_for_status()
    assert ada.compare(order=b"not an order").status_code == 422
    sources = {
        "Menu": {"html": "<p>soup</p>"},
        "Notes": {"markdown": NOTES},
        "CV": {"template": "cv", "data": json.loads((samples / "cv.json").read_text())},
        "Poster": POSTER,
    }
    for name, source in sources.items():
        document = ada.post("/api/documents", json={"name": name, **source}).raise_for_status()
        slug = ada.put(f"/api/documents/{document.json()['id']}/publication").json()["slug"]
        ada.get(f"/p/{slug}.pdf").raise_for_status()
    ada.sealed_pair()
    return ada


@contextmanager
def one_running_and_one_queued(client):
    """The ids of two comparisons, which stay so because all children are frozen in the block.

    The block must stop the server at once, as it soon gives up on a child that does not answer.
    """

    def submit():
        return client.compare(headers=ASYNC).raise_for_status().json()["id"]

    children = client.server.descendants()
    try:
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.suspend()
        running = submit()
        until(lambda: client.job(running)["state"] == "running")
        yield running, submit()
    finally:
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.resume()


def inventory(client):
    """What the owner sees, as JSON: records by path, and the digests of files by path."""
    records, files = {}, {}
    for listed in client.jobs():
        if listed["ended_at"]:
            job, path = client.job(listed["id"]), f"/api/jobs/{listed['id']}"
            records[path] = {name: job[name] for name in SAID_OF_A_JOB}
            files |= dict.fromkeys(f"{path}/outputs/{name}" for name in job["outputs"])
    for listed in client.get("/api/documents").json()["documents"]:
        path = f"/api/documents/{listed['id']}"
        records[path] = client.get(path).json()
        del records[path]["publication"]["url"]  # It has the port in it.
        files[f"/p/{listed['publication']['slug']}.pdf"] = None
    for path in ("/api/goals", "/api/pairs"):
        records[path] = client.get(path).raise_for_status().json()
    files = {path: digest(client.get(path)) for path in files}
    repeated = jobs_with_keys(client)
    return {"token": client.token, "records": records, "files": files, "repeated": repeated}


def includes(now, before):
    """A later version may say more, but not less."""
    if isinstance(before, dict):
        return all(name in now and includes(now[name], value) for name, value in before.items())
    if isinstance(before, list):
        return len(now) == len(before) and all(map(includes, now, before))
    return now == before


def check_whole(server, expected):
    with Client(server, expected["token"]) as ada:
        for path, record in expected["records"].items():
            now = ada.get(path).raise_for_status().json()
            assert includes(now, record), (now, record)
        jobs = {job["id"] for job in ada.jobs()}
        assert {path: digest(ada.get(path)) for path in expected["files"]} == expected["files"]
        assert jobs_with_keys(ada) == expected["repeated"]
        assert {job["id"] for job in ada.jobs()} == jobs  # No link was printed again.

        (pair,) = expected["records"]["/api/pairs"]["pairs"]
        result = ada.submit(pair["id"]).raise_for_status().json()
        assert result["invoice"]["sha256"] == announcement(INVOICE)["invoice"]["sha256"]

        del ada.headers["Authorization"]
        ada.post("/api/session", json={"name": "bob", "password": PASSWORD}).raise_for_status()
