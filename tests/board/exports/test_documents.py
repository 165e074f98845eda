import base64
import copy
import json
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.pdfs import text_of
from tests.servers import ASYNC, Server, refusal, until
from tests.stepping import Stepper
from tympan.board.exports.tailoring import merge_patch
from tympan.board.problems import CannotStart
from tympan.board.settings import load_settings

CV = {"template": "cv", "data": {"basics": {"name": "Ada Lovelace", "label": "Poet"}}}
ANALYST = {"basics": {"label": "Analyst"}}


def store(client, name="Mine", **source):
    response = client.post("/api/documents", json={"name": name, **source})
    assert response.status_code == 201, response.text
    return response.headers["Location"]


def id_of(path):
    return path.rpartition("/")[2]


def printed(client, path, **tailoring):
    return text_of(client.post(f"{path}/export", json=tailoring).raise_for_status().content).lower()


def test_a_document_comes_back_as_it_was_stored_and_can_be_sent_back(ada):
    source = {
        "html": "<p>blåbær</p>",
        "assets": {"a/b.bin": base64.b64encode(bytes(range(256))).decode()},
        "options": {"paper": "A5"},
    }
    path = store(ada, "Første", **source)
    whole = ada.get(path).json()
    assert whole.items() >= {"name": "Første", "kind": "html", **source}.items()

    ada.put(path, json=whole | {"html": "<p>second</p>"}).raise_for_status()
    assert ada.put(path, json={"name": "Other"}).json()["updated_at"] > whole["updated_at"]
    exported = ada.post(f"{path}/export")
    assert text_of(exported.content) == "second"
    assert exported.headers["Content-Disposition"] == 'inline; filename="Other.pdf"'

    assert ada.put(path, json=CV).json().items() >= {"name": "Other", "template": "cv"}.items()
    assert "html" not in ada.get(path).json()
    assert ada.delete(path).status_code == 204
    assert refusal(ada.get(path)) == (404, "not_found")
    assert not ada.server.sql("SELECT 1 FROM files WHERE holder = ?", id_of(path))


def test_a_write_that_names_an_outdated_version_does_nothing(ada):
    path = store(ada, html="<p>first")
    seen = ada.get(path)
    assert seen.headers["ETag"] == seen.json()["etag"]
    for method, url, body in [
        ("PUT", path, {"html": "<p>second"}),
        ("PUT", path, {"name": "Other"}),
        ("PUT", f"{path}/publication", None),
        ("DELETE", f"{path}/publication", None),
    ]:
        ada.put(path, json={"name": f"Before {method} {url} {body}"}).raise_for_status()
        before = ada.get(path).json()
        refused = ada.request(method, url, json=body, headers={"If-Match": seen.headers["ETag"]})
        assert refusal(refused) == (412, "precondition_failed")
        assert ada.get(path).json() == before
        done = ada.request(method, url, json=body, headers={"If-Match": f'"x", {before["etag"]}'})
        after = ada.get(path).json()["etag"]
        assert (done.is_success, after == before["etag"]) == (True, False)
        assert method == "DELETE" or done.headers["ETag"] == after
    for wrong in (seen.headers["ETag"], f"W/{after}", after.strip('"'), ""):
        assert ada.delete(path, headers={"If-Match": wrong}).status_code == 412
    assert ada.delete(path, headers={"If-Match": "*"}).status_code == 204


def test_a_change_that_comes_between_a_writes_start_and_its_commit_is_noticed(request, tmp_path):
    stepper = Stepper(tmp_path)
    server = Server(tmp_path, chromium="none").start(stepper.command)
    request.addfinalizer(server.close)
    ada = server.user()
    path = store(ada, html="<p>first")
    seen = {"If-Match": ada.get(path).headers["ETag"]}
    stepper.arm("document file published", "wait")
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(ada.put, path, json={"html": "<p>slow"}, headers=seen)
        until(stepper.reached.exists)
        quick = ada.put(path, json={"name": "Quick"}, headers=seen)
        stepper.release()
        assert (quick.status_code, slow.result().status_code) == (200, 412)
    assert ada.get(path).json().items() >= {"name": "Quick", "html": "<p>first"}.items()


def test_the_listing_is_newest_first_and_in_pages(ada):
    for name in "abc":
        store(ada, name, markdown="# Hello")
    first = ada.get("/api/documents", params={"limit": 2}).json()
    rest = ada.get("/api/documents", params={"after": first["next"]}).json()
    assert [listed["name"] for listed in first["documents"] + rest["documents"]] == ["c", "b", "a"]
    assert (rest["next"], rest["documents"][0]["kind"]) == (None, "markdown")


def test_tailoring_lasts_for_one_export_or_is_saved_as_a_copy(ada):
    path = store(ada, **CV)
    tailored = printed(ada, path, tailor=ANALYST)
    assert ("lovelace" in tailored, "analyst" in tailored, "poet" in tailored) == (1, 1, 0)
    assert "poet" in printed(ada, path)

    with ada.socket() as socket:
        job = socket.call("export.submit", document=id_of(path), tailor=ANALYST)
    ada.ended(job["id"])
    output = ada.get(f"/api/jobs/{job['id']}/outputs/document.pdf")
    assert text_of(output.content).lower() == tailored

    saved = store(ada, "Copy", **{"from": id_of(path)}, tailor=ANALYST)
    ada.delete(path).raise_for_status()
    assert printed(ada, saved) == tailored


def test_an_exports_options_are_laid_over_the_stored_ones(ada):
    pages = '<p>one</p><p style="break-before: page">two</p>'
    path = store(ada, html=pages, options={"page_ranges": "2"})
    assert printed(ada, path, options={"landscape": True}) == "two"
    assert printed(ada, path, options={"page_ranges": None}).split() == ["one", "two"]
    assert ada.post(f"{path}/export", headers=ASYNC).status_code == 202
    until(lambda: ada.gate("export")["active"] == 0)


def test_a_mistake_names_its_field_and_changes_nothing(ada):
    path, page = store(ada, **CV), store(ada, html="<p>x</p>")
    before = ada.get(path).json(), ada.get("/api/documents").json()
    for method, url, body, field in [
        ("POST", "/api/documents", {"html": "x"}, "name"),
        ("POST", "/api/documents", {"name": "x"}, "html"),
        ("POST", "/api/documents", {"name": "x", "html": "x", "colour": 1}, "colour"),
        ("POST", "/api/documents", {"name": "x", "from": id_of(path), "html": "x"}, "html"),
        ("POST", "/api/documents", {"name": "x", "template": "nope", "data": {}}, "template"),
        ("PUT", path, {"template": "cv", "data": {"work": 3}}, "work"),
        ("PUT", path, {"html": "x", "assets": {"../up": ""}}, "../up"),
        ("POST", f"{path}/export", {"tailor": {"work": 3}}, "work"),
        ("POST", f"{path}/export", {"tailor": []}, "tailor"),
        ("POST", f"{path}/export", {"options": {"scale": 9}}, "options.scale"),
        ("POST", f"{page}/export", {"tailor": ANALYST}, "tailor"),
    ]:
        response = ada.request(method, url, json=body)
        assert refusal(response) == (400, "invalid_request")
        assert field in response.json()["detail"]
    assert (ada.get(path).json(), ada.get("/api/documents").json()) == before
    assert ada.jobs() == []


def test_anothers_document_is_answered_like_an_unknown_one(server, ada, bob):
    def answers(client, path):
        asked = [("GET", ""), ("PUT", ""), ("DELETE", ""), ("POST", "/export")]
        asked += [("PUT", "/publication"), ("DELETE", "/publication")]
        found = [client.request(method, path + end, content="{").json() for method, end in asked]
        copied = client.post("/api/documents", json={"name": "x", "from": id_of(path)})
        with client.socket() as socket:
            submitted = socket.reply_to("export.submit", document=id_of(path))
        return [*found, copied.json(), submitted["error"]["data"]]

    path = store(ada, **CV)
    for other in (bob, server.operator()):
        theirs = answers(other, path)
        assert theirs == answers(other, "/api/documents/unknown")
        assert {answer["status"] for answer in theirs} == {404}
    assert bob.get("/api/documents").json()["documents"] == []


def test_documents_are_private_count_as_storage_and_go_with_their_owner(serve):
    server = serve(storage_per_owner_mb=1)
    ada, large = server.user(), "confidential " * 50_000
    path = store(ada, "Takeover", html=large)
    slug = ada.put(f"{path}/publication").json()["slug"]
    assert server.user("bob").get(f"/p/{slug}.pdf").status_code == 200

    second = ada.post("/api/documents", json={"name": "x", "html": large})
    assert refusal(second) == (507, "storage_full")
    assert ada.put(path, json={"html": large + "again"}).status_code == 200
    for file in [server.log_file, *filter(lambda found: found.is_file(), server.data.rglob("*"))]:
        for secret in ("confidential", "Takeover", slug):
            assert secret.encode() not in file.read_bytes()

    server.operator().delete("/api/users/ada").raise_for_status()
    assert refusal(server.user("bob").get(f"/p/{slug}.pdf")) == (404, "not_found")
    until(lambda: not server.vault_files() and not server.sql("SELECT 1 FROM documents"))


def test_a_crash_while_changing_a_document_keeps_it_and_leaves_no_stray_file(request, tmp_path):
    stepper = Stepper(tmp_path)
    server = Server(tmp_path, chromium="none").start(stepper.command)
    request.addfinalizer(server.close)
    path = store(ada := server.user(), html="<p>first</p>")
    kept = server.vault_files()
    stepper.arm("document file published", "die")
    with pytest.raises(httpx.TransportError):
        ada.put(path, json={"html": "<p>second</p>"})
    server.kill()
    assert server.vault_files() > kept

    server.start()
    assert ada.get(path).json()["html"] == "<p>first</p>"
    until(lambda: server.vault_files() == kept and len(server.sql("SELECT 1 FROM files")) == 1)


NAMES = st.sampled_from("abc")
VALUES = st.recursive(
    st.integers() | st.lists(st.none(), max_size=2), lambda inner: st.dictionaries(NAMES, inner)
)


def difference(old, new):
    if not isinstance(old, dict) or not isinstance(new, dict):
        return new
    return dict.fromkeys(old) | {name: difference(old.get(name), new[name]) for name in new}


@given(VALUES, VALUES)
def test_a_patch_can_turn_any_value_into_any_other(old, new):
    untouched = copy.deepcopy(old)
    assert merge_patch(old, difference(old, new)) == new
    assert json.dumps(old) == json.dumps(untouched)


@pytest.mark.parametrize("url", ["example.org", "ftp://x", "https://x/?a", "https://u:p@x", ""])
def test_a_public_url_that_links_cannot_begin_with_stops_the_start(url):
    with pytest.raises(CannotStart, match="public_url"):
        load_settings({"public_url": url}, {})
