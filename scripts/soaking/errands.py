"""The things that users do, and that happen to them. Each errand makes at least one job."""

import hashlib
import socket
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

from tests.servers import ASYNC, STUCK, announcement

from . import papers, processes
from .stage import PATIENCE

BUSY = ("pdf_capacity_exceeded", "compare_quota_exceeded")
# A killed process can be noticed a little later, by the next job to use it.
HARM_SECONDS = 5


class Busy(Exception):
    pass


class Stuck(Exception):
    pass


@dataclass
class Receipt:
    """What the server has acknowledged of one job."""

    number: int
    client: object
    pair: tuple[bytes, bytes]
    state: str | None = None
    digest: bytes | None = None


class Errand:
    def __init__(self, stage, receipts, number, client, pairing, random):
        """`pairing` is the lock that the owner's errands hold while they have a pending pair."""
        self._stage, self._receipts, self._number = stage, receipts, number
        self._client, self._pairing, self._random = client, pairing, random
        self._page, self._pair = papers.page(number), papers.pair(number)
        self._key = papers.mark(number)
        self._keyed = {**ASYNC, "Idempotency-Key": self._key}
        self._profile = random.choice(stage.limits.compare_profiles)
        self._began = time.monotonic()

    def export_and_wait(self):
        self._wait_for(lambda: self._client.export(self._page))

    def export_async(self):
        self._see_out(self._start_export(self._page))

    def export_by_socket(self):
        self._see_out(self._admit(lambda: self._call("export.submit", html=self._page)))

    def export_markdown(self):
        # Markdown keeps the page's HTML as it is.
        self._see_out(self._admit(lambda: self._call("export.submit", markdown=self._page)))

    def compare_and_wait(self):
        with self._pairing:
            self._wait_for(lambda: self._client.compare(*self._pair, profile=self._profile))

    def compare_async(self):
        self._see_out(self._start_comparison())

    def compare_by_socket(self):
        with self._pairing:
            pair_id = self._persist(self._seal_pair)
            job_id = self._admit(lambda: self._call("compare.submit", pair=pair_id))
        self._see_out(job_id)

    def stuck_page(self):
        self._see_out(self._start_export(STUCK), "pdf_render_timeout")

    def cancel_export(self):
        self._cancel(self._start_export(self._random.choice([STUCK, self._page])))

    def cancel_comparison(self):
        self._cancel(self._start_comparison())

    def drop_export(self):
        html = self._random.choice([STUCK, self._page])
        self._drop("/api/exports", content=html, headers={"Content-Type": "text/html"})
        self.export_and_wait()

    def drop_comparison(self):
        files = dict(zip(("invoice", "order"), self._pair, strict=True))
        with self._pairing:
            self._drop("/api/comparisons", files=files)
        self.compare_and_wait()

    def kill_browser(self):
        job_id = self._start_export(self._page)
        self._stage.pause(self._random.uniform(0, 0.1))
        self._kill_one("browser process", processes.browser_parts, job_id)
        self._see_out(job_id)

    def kill_parser(self):
        self._pair = papers.pair(self._number, more_lines=900)  # So that it lives to be found.
        job_id = self._start_comparison()
        self._kill_one("parser", processes.parsers, job_id)
        self._see_out(job_id)

    def _start_export(self, html):
        return self._admit(lambda: _accepted(self._client.export(html, self._keyed)).json())

    def _start_comparison(self):
        def submit():
            reply = self._client.compare(*self._pair, self._keyed, profile=self._profile)
            return _accepted(reply).json()

        with self._pairing:
            return self._admit(submit)

    def _seal_pair(self):
        client = self._client
        for left in _accepted(client.get("/api/pairs")).json()["pairs"]:
            if left["state"] in ("reserved", "receiving", "sealed", "failed"):  # Cut off by a kill.
                client.delete(f"/api/pairs/{left['id']}")
        wanted = {**announcement(*self._pair), "profile": self._profile}
        pair_id = _accepted(client.post("/api/pairs", json=wanted)).json()["id"]
        for side, content in zip(("invoice", "order"), self._pair, strict=True):
            _accepted(client.upload(pair_id, side, content))
        return pair_id

    def _call(self, method, **params):
        with self._client.socket() as board:
            reply = board.reply_to(method, idempotency_key=self._key, **params)
        if reply.get("error", {}).get("data", {}).get("code") in BUSY:
            raise Busy
        assert "result" in reply, reply
        return reply["result"]

    def _persist(self, call):
        give_up = time.monotonic() + PATIENCE
        while time.monotonic() < give_up:
            try:
                return self._stage.across_restarts(call)
            except Busy:
                self._stage.count("refused as busy")
                self._stage.pause(self._random.uniform(0.05, 0.3))
        raise Stuck(f"errand {self._number} was refused for {PATIENCE} s")

    def _admit(self, submit):
        job_id = self._persist(submit)["id"]
        self._receipts[job_id] = Receipt(self._number, self._client, self._pair)
        return job_id

    def _wait_for(self, request):
        def ask():
            reply = request()
            return reply if reply.is_error and "job" in reply.json() else _accepted(reply)

        reply = self._persist(ask)
        if reply.is_success:
            digest = hashlib.sha256(reply.content).digest()
            receipt = Receipt(self._number, self._client, self._pair, "succeeded", digest)
            self._receipts[reply.headers["Tympan-Job"]] = receipt
        else:
            self._receipts[job_id := reply.json()["job"]] = Receipt(
                self._number, self._client, self._pair
            )
            self._see_out(job_id)

    def _job(self, job_id):
        return self._stage.across_restarts(lambda: self._client.job(job_id))

    def _post(self, job_id, action):
        reply = self._stage.across_restarts(
            lambda: self._client.post(f"/api/jobs/{job_id}/{action}")
        )
        assert reply.status_code < 500, reply.text
        return reply

    def _see_out(self, job_id, expected=None):
        give_up = time.monotonic() + PATIENCE
        while not (job := self._job(job_id))["ended_at"]:
            if time.monotonic() > give_up:
                raise Stuck(f"job {job_id} is still {job['state']}")
            self._stage.pause(0.15)
        error = job["error"]
        if error and error["retryable"] and self._post(job_id, "retry").status_code != 422:
            self._stage.count("comparison retried")
            return self._see_out(job_id, expected)
        self._receipts[job_id].state = job["state"]
        was_harmed = self._stage.harmed_at > self._began - HARM_SECONDS
        if error and error["code"] == "pdf_render_timeout" != expected:
            self._stage.count("sound page timed out")  # A busy machine is enough for that.
        elif error and error["code"] != expected and not was_harmed:
            self._stage.fault("answers", f"job {job_id} ended as {error['code']} without cause")
        return None

    def _cancel(self, job_id):
        self._stage.pause(self._random.uniform(0, 0.2))
        self._post(job_id, "cancel")
        self._see_out(job_id, "cancelled")

    def _drop(self, path, **body):
        """Hang up in the middle of the upload, or while waiting for the answer."""

        def send():
            request = self._client.build_request("POST", path, **body)
            head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
            data = f"POST {path} HTTP/1.1\r\n{head}\r\n".encode() + request.read()
            cut = self._random.choice([len(data), len(data), self._random.randrange(len(data))])
            with socket.create_connection((request.url.host, request.url.port), 60) as connection:
                connection.sendall(data[:cut])
                self._stage.pause(self._random.uniform(0, 0.3))

        self._stage.across_restarts(send)
        self._stage.count("connection dropped")

    def _kill_one(self, name, choose, job_id):
        give_up = time.monotonic() + PATIENCE
        while time.monotonic() < give_up:
            for _ in range(10):
                if victims := choose(processes.census(self._stage.server.process.pid)):
                    self._stage.harmed_at = time.monotonic()
                    with suppress(psutil.NoSuchProcess):  # psutil knows an id that was reused.
                        self._random.choice(victims).kill()
                        self._stage.count(f"{name} killed")
                        return
                self._stage.pause(0.01)
            if self._job(job_id)["ended_at"]:
                return


def _accepted(reply):
    if reply.is_error and reply.json()["code"] in BUSY:
        raise Busy
    assert reply.is_success, reply.text
    return reply


# How many of every 200 errands are of each kind.
MIX = {
    Errand.export_and_wait: 50,
    Errand.export_async: 25,
    Errand.export_by_socket: 10,
    Errand.export_markdown: 15,
    Errand.compare_and_wait: 30,
    Errand.compare_async: 20,
    Errand.compare_by_socket: 20,
    Errand.stuck_page: 1,
    Errand.cancel_export: 5,
    Errand.cancel_comparison: 5,
    Errand.drop_export: 5,
    Errand.drop_comparison: 5,
    Errand.kill_browser: 4,
    Errand.kill_parser: 5,
}
