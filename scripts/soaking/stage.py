"""The server under test, its restarts, and the record that all the soak's threads write to."""

import sys
import threading
import time
import traceback
from collections import Counter, defaultdict
from contextlib import suppress

import httpx
from websockets.exceptions import WebSocketException

from tympan.board.settings import Settings

CUT_OFF = (httpx.TransportError, WebSocketException, OSError)
PATIENCE = 180  # Longer than any job may wait and run.


class Over(Exception):
    """The soak is ending, so whatever was being waited for no longer matters."""


class Stage:
    def __init__(self, server, owners):
        self.server = server
        self.limits = Settings(**server.settings)
        self.owners = [server.user(f"owner{number}") for number in range(owners)]
        self.operator = server.operator()
        self.up, self.over = threading.Event(), threading.Event()
        self.faults = defaultdict(list)
        self.tally = Counter()
        self.kills = 0
        self.harmed_at = 0.0
        self._start_seconds = 0.0
        self._lock = threading.Lock()

    def fault(self, check, message):
        with self._lock:
            if message not in self.faults[check]:
                self.faults[check].append(message)
                print(f"FAULT {check}: {message}", file=sys.stderr)

    def count(self, what):
        with self._lock:
            self.tally[what] += 1

    def spawn(self, function, *arguments):
        """A thread whose crash fails the soak, so that no check can fall silent."""

        def run():
            try:
                function(*arguments)
            except Over:
                pass
            except Exception:
                self.fault("answers", traceback.format_exc())

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        return thread

    def start(self):
        began = time.monotonic()
        self.server.start()
        self._start_seconds = time.monotonic() - began
        self.up.set()

    def kill(self):
        self.up.clear()
        self.kills += 1
        self.harmed_at = time.monotonic()
        self.server.kill()

    def kill_while_starting(self, share):
        """Kill the next server after that share of the time that the last took to start."""
        timer = threading.Timer(
            0.1 + share * self._start_seconds, lambda: self.server.process.kill()
        )
        timer.start()
        with suppress(AssertionError):  # It died before it could say where it listens.
            self.server.start()
        timer.join()
        self.kill()
        self.count("server killed while starting")

    def pause(self, seconds):
        if self.over.wait(seconds):
            raise Over

    def across_restarts(self, call):
        """Call again whenever a kill cuts the call off. Nothing else may cut it off."""
        while True:
            kills = self.kills
            while not self.up.is_set():
                self.pause(0.02)
            try:
                return call()
            except CUT_OFF:
                self.pause(0)
                if self.kills == kills:
                    raise
