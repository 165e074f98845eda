"""One soak, from the first start of the server to the last check."""

import sys
import threading
import time
import traceback
from collections import Counter, deque
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random

from . import audit, following, growth
from .errands import MIX, Errand, Stuck
from .processes import Watch
from .stage import PATIENCE, Over

CHECKS = {
    "processes": "no orphan or zombie",
    "results": "no acknowledged result lost",
    "events": "no event missed or repeated",
    "limits": "no limit exceeded",
    "gates": "no gate stuck",
    "growth": "memory, descriptors and temporary files flat",
    "files": "no file left behind",
    "answers": "no failure without a cause",
}
EARLY_KILL_CHANCE = 0.15
SAMPLES = 200


@dataclass(frozen=True)
class Plan:
    jobs: int
    kills: int
    stretch: int
    clients: int
    seed: int
    minutes: float


class Storm:
    def __init__(self, stage, plan):
        self.stage, self.plan = stage, plan
        self.watch, self.results = Watch(stage), audit.Results()
        self.receipts, self.samples, self.final = {}, [], []
        self.cut_short = threading.Event()
        self.finished = []
        self._random = Random(plan.seed)
        self._began = time.monotonic()
        self._pairing = {owner: threading.Lock() for owner in stage.owners}
        # Every kind comes once before chance decides, so that a short soak has them all.
        kinds = [*MIX, *self._random.choices(list(MIX), list(MIX.values()), k=plan.jobs)]
        self._errands = list(enumerate(kinds[: plan.jobs]))

    @contextmanager
    def running(self):
        stage = self.stage
        threads = [stage.spawn(self.watch.run)]
        try:
            stage.start()
            self._followers = {
                client: following.Follower(stage, client, Random(self._random.random()))
                for client in (stage.operator, stage.owners[0])
            }
            threads += [stage.spawn(follower.run) for follower in self._followers.values()]
            yield
        finally:
            stage.over.set()
            for thread in threads:
                thread.join(PATIENCE)
            try:
                stage.server.close()
            finally:
                self.watch.clear()
        self._report("files", audit.leftovers(stage.server))
        self._report("answers", audit.complaints(stage.server.log))

    def blow(self):
        """The kills come before and after the stretch, half on each side."""
        plan = self.plan
        start = (plan.jobs - plan.stretch) // 2
        end = start + plan.stretch
        with self._clients_doing(self._errands[:start]) as waiting:
            self._kill_servers(waiting, plan.kills // 2)
        with self._clients_doing(self._errands[start:end]) as waiting:
            self._take_samples(waiting)
        with self._clients_doing(self._errands[end:]) as waiting:
            self._kill_servers(waiting, plan.kills - plan.kills // 2)

    def check(self):
        stage = self.stage
        self._report("gates", audit.stuck_gates(stage))
        self.final = audit.all_jobs(stage.operator)
        self._report("results", self.results.losses(self.receipts, self.final))
        self._report("limits", self.results.overlaps(stage.limits))
        for client, follower in self._followers.items():
            self._check_events(follower, audit.all_jobs(client))
        self._report("limits", following.excesses(self.events, stage.limits))
        if self.has_samples:
            self._report("growth", growth.rises(self.samples))

    @property
    def events(self):
        return self._followers[self.stage.operator].jobs

    @property
    def has_samples(self):
        return len(self.samples) >= growth.FEWEST_SAMPLES

    @property
    def seconds(self):
        return time.monotonic() - self._began

    def outcomes(self):
        return Counter(
            " ".join(filter(None, [job["kind"], job["state"], (job["error"] or {}).get("code")]))
            for job in self.final
        )

    def _check_events(self, follower, final):
        due = sum(job["revision"] for job in final)
        audit.eventually(lambda: len(follower.jobs) >= due, 10)
        self._report("events", following.gaps(list(follower.jobs), final))

    def _report(self, check, messages):
        for message in messages:
            self.stage.fault(check, message)

    def _goes_on(self):
        if self.seconds > self.plan.minutes * 60:
            self.cut_short.set()
        return not self.cut_short.is_set()

    @contextmanager
    def _clients_doing(self, errands):
        waiting = deque(errands)
        clients = [self.stage.spawn(self._work, waiting) for _ in range(self.plan.clients)]
        yield waiting
        for client in clients:
            client.join()

    def _work(self, waiting):
        stage = self.stage
        while self._goes_on() and not stage.over.is_set():
            try:
                number, kind = waiting.popleft()
            except IndexError:
                return
            random = Random(f"{self.plan.seed} {number}")
            owner = random.choice(stage.owners)
            try:
                kind(Errand(stage, self.receipts, number, owner, self._pairing[owner], random))
            except Over:
                return
            except Stuck as error:
                stage.fault("gates", str(error))
                self.cut_short.set()
            except Exception:
                stage.fault("answers", f"errand {number}: {traceback.format_exc(-3)}")
            self.finished.append(number)
            if (done := len(self.finished)) % 100 == 0:
                print(f"{self.seconds:5.0f} s: {done} jobs, {stage.kills} kills", file=sys.stderr)

    def _wait_until_left(self, waiting, left):
        while len(waiting) > left and self._goes_on():
            time.sleep(0.02)
        return self._goes_on()

    def _kill_servers(self, waiting, kills):
        random, total = self._random, len(waiting)
        moments = sorted(random.randrange(max(total, 1)) for _ in range(kills))
        while moments and self._wait_until_left(waiting, moments.pop()):
            time.sleep(random.uniform(0, 0.3))
            self.stage.kill()
            if moments and random.random() < EARLY_KILL_CHANCE:
                moments.pop(random.randrange(len(moments)))
                self.stage.kill_while_starting(random.uniform(0.5, 1))
            self.stage.start()

    def _take_samples(self, waiting):
        # A shorter stretch would show only the caches filling.
        if self.plan.stretch < SAMPLES:
            return
        for left in range(self.plan.stretch - 1, -1, -(self.plan.stretch // SAMPLES)):
            if self._wait_until_left(waiting, left):
                self.samples.append(growth.sample(self.stage.server))
