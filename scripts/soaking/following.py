"""A socket that follows the board, loses its connection often, and resumes by cursor."""

import json
import socket
from collections import Counter
from contextlib import suppress

from .stage import CUT_OFF

DROP_CHANCE = 0.03


class Follower:
    def __init__(self, stage, client, random):
        self._stage, self._client, self._random = stage, client, random
        self.jobs = []
        with client.socket() as board:
            self._cursor = board.call("board.subscribe")["cursor"]

    def run(self):
        while True:
            self._stage.across_restarts(self._follow_until_dropped)

    def _follow_until_dropped(self):
        with self._client.socket() as board:
            board.call("board.subscribe", since=self._cursor)
            self._stage.count("socket resumed")
            while True:
                self._stage.pause(0)
                try:
                    message = json.loads(board.connection.recv(timeout=0.5))
                except TimeoutError:
                    continue
                if message["method"] in ("job", "heartbeat"):
                    self._cursor = message["params"]["cursor"]
                if message["method"] == "job":
                    self.jobs.append(message["params"]["job"])
                    if self._random.random() < DROP_CHANCE:
                        with suppress(*CUT_OFF):
                            board.connection.socket.shutdown(socket.SHUT_RDWR)
                        return


def gaps(heard, final):
    """`heard` must hold each revision of each of the `final` jobs, once and in order."""
    revisions = {job["id"]: [] for job in final}
    for job in heard:
        revisions.setdefault(job["id"], []).append(job["revision"])
    last = {job["id"]: job for job in heard}
    for job in final:
        got = revisions.pop(job["id"])
        if got != list(range(1, job["revision"] + 1)):
            yield f"job {job['id']} has {job['revision']} revisions, and the socket got {got}"
        elif last[job["id"]] != job:
            yield f"job {job['id']} is not as its last event says"
    for job_id in revisions:
        yield f"the socket heard of job {job_id}, which its user does not have"


def excesses(heard, limits):
    """Replay the events, which are in the order of their commits."""
    holding = {}
    for job in heard:
        holding[job["id"]] = job
        if job["state"] not in ("running", "unknown"):
            del holding[job["id"]]
        kinds = Counter(job["kind"] for job in holding.values())
        owners = Counter(job["owner"] for job in holding.values() if job["kind"] == "export")
        if kinds["export"] > limits.export_slots or kinds["compare"] > 1:
            yield f"the events show {dict(kinds)} running at once"
        if max(owners.values(), default=0) > limits.export_per_owner:
            yield f"the events show {max(owners.values())} exports of one owner at once"
