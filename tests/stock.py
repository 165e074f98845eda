"""Gives a server one of everything that it keeps, and checks later that all of it opens."""

import hashlib

from tests.servers import ASYNC, INVOICE, ROOT, Client, announcement

PASSWORD = "correct horse battery staple"
SAMPLES = ROOT / "static" / "samples"
SAID_OF_A_JOB = ("id", "kind", "owner", "state", "created_at", "ended_at", "outputs", "details")


def digest(response):
    return hashlib.sha256(response.raise_for_status().content).hexdigest()


def export_once(client):
    return client.export("<p>kept</p>", {"Idempotency-Key": "first"}, filename="blåbær.pdf")


def stock(server):
    """Returns the client that owns it all."""
    ada = server.user()
    link = server.operator().post("/api/users", json={"name": "bob"}).raise_for_status().json()
    secret = link["link"].rpartition("#")[2]
    with Client(server, "none") as visitor:
        del visitor.headers["Authorization"]
        visitor.post(
            "/api/password", json={"link": secret, "password": PASSWORD}
        ).raise_for_status()
    export_once(ada).raise_for_status()
    goal = ada.post("/api/goals", json={"name": "Spring orders"}).raise_for_status().json()
    ada.compare(profile="strict", goal=goal["id"]).raise_for_status()
    samples = ((SAMPLES / name).read_bytes() for name in ("invoice.pdf", "order.csv"))
    ada.compare(*samples).raise_for_status()
    assert ada.compare(order=b"not an order").status_code == 422
    document = ada.post("/api/documents", json={"name": "Menu", "html": "<p>soup</p>"}).json()
    slug = ada.put(f"/api/documents/{document['id']}/publication").json()["slug"]
    ada.get(f"/p/{slug}.pdf").raise_for_status()
    ada.sealed_pair()
    return ada


def queue_one(client):
    return client.submit(client.sealed_pair(), ASYNC).raise_for_status().json()["id"]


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
    repeated = export_once(client).headers["Tympan-Job"]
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
        assert {path: digest(ada.get(path)) for path in expected["files"]} == expected["files"]
        assert export_once(ada).raise_for_status().headers["Tympan-Job"] == expected["repeated"]

        (pair,) = expected["records"]["/api/pairs"]["pairs"]
        result = ada.submit(pair["id"]).raise_for_status().json()
        assert result["invoice"]["sha256"] == announcement(INVOICE)["invoice"]["sha256"]

        del ada.headers["Authorization"]
        ada.post("/api/session", json={"name": "bob", "password": PASSWORD}).raise_for_status()
