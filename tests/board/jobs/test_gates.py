from collections import Counter
from contextlib import ExitStack

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from tympan.board.jobs.gates import Gate
from tympan.board.jobs.states import MOVES, IllegalMove, check_move
from tympan.board.problems import CapacityExceeded, GateClosed, Interrupted
from tympan.board.waiting import Signal

STATES = sorted(MOVES)
LEGAL = {
    "queued": {"running", "cancelled", "blocked"},
    "running": {"succeeded", "failed", "cancelled", "blocked", "unknown"},
    "unknown": {"succeeded", "failed", "blocked"},
}


@pytest.mark.parametrize("retryable", [False, True])
def test_only_the_listed_moves_are_legal(retryable):
    legal = LEGAL | ({"failed": {"queued"}} if retryable else {})
    for source in STATES:
        for target in STATES:
            if target in legal.get(source, ()):
                check_move(source, target, retryable)
            else:
                with pytest.raises(IllegalMove):
                    check_move(source, target, retryable)


class Admissions(RuleBasedStateMachine):
    """Jobs ask for slots, and make any move that the table lets them."""

    @initialize(limit=st.integers(1, 4), per_owner=st.integers(1, 3))
    def begin(self, limit, per_owner):
        self.gate = Gate("export", limit, per_owner, Signal())
        self.limit, self.per_owner = limit, per_owner
        self.running, self.unknown, self.paused, self.refused = [], 0, False, 0

    @rule(owner=st.sampled_from("abc"))
    def admit(self, owner):
        lease = ExitStack()
        if self.paused or self.unknown:
            expected, limit = GateClosed, None
        elif len(self.running) == self.limit:
            expected, limit = CapacityExceeded, "slots"
        elif [job[0] for job in self.running].count(owner) == self.per_owner:
            expected, limit = CapacityExceeded, "owner"
        else:
            self.running.append((owner, lease.enter_context(self.gate.claim(owner)), lease))
            return
        with pytest.raises(expected) as refusal:
            lease.enter_context(self.gate.claim(owner))
        assert refusal.value.members.get("limit") == limit
        self.refused += 1

    @precondition(lambda self: self.running)
    @rule(which=st.integers(0, 3), target_state=st.sampled_from(STATES), crash=st.booleans())
    def end(self, which, target_state, crash):
        try:
            check_move("running", target_state)
        except IllegalMove:
            return
        *_, lease = self.running.pop(which % len(self.running))
        if target_state == "unknown":
            self.unknown += 1
            self.gate.withhold(self.unknown, "a child may live")
        if crash:
            assert not lease.__exit__(RuntimeError, RuntimeError(), None)
        lease.close()

    @precondition(lambda self: self.unknown)
    @rule()
    def prove_gone(self):
        self.unknown -= 1
        self.gate.withhold(self.unknown, "a child may live")

    @rule(paused=st.booleans())
    def pause(self, paused):
        self.paused = paused
        self.gate.close("paused", "asked") if paused else self.gate.reopen("paused")

    @invariant()
    def within_the_limits(self):
        slots = [slot for _, slot, _ in self.running]
        assert len(set(slots)) == len(slots)
        assert set(slots) <= set(range(self.limit))
        assert len(slots) + self.unknown <= self.limit
        assert self.gate._running == Counter(owner for owner, *_ in self.running)
        assert 0 not in self.gate._running.values()
        shown = self.gate.public()
        assert (shown["active"], shown["refused"]) == (len(slots) + self.unknown, self.refused)
        assert shown["state"] == ("disabled" if self.unknown else ["open", "paused"][self.paused])

    def teardown(self):
        if not hasattr(self, "gate"):
            return
        for *_, lease in self.running:
            lease.close()
        self.gate.withhold(0)
        self.gate.reopen("paused")
        with ExitStack() as every_slot:
            for owner in range(self.limit):
                every_slot.enter_context(self.gate.claim(str(owner)))


TestAdmissions = Admissions.TestCase
TestAdmissions.settings = settings(max_examples=80, stateful_step_count=40)


def test_an_owner_gets_the_slot_that_last_served_them():
    gate = Gate("export", 3, 1, Signal())
    with gate.claim("a"), gate.claim("b") as first:
        pass
    with gate.claim("b") as again:
        assert again == first


def test_a_stopping_gate_says_so_whatever_else_is_wrong():
    gate = Gate("export", 1, 1, Signal())
    gate.close("paused", "asked")
    gate.close("stopping", "signal")
    with pytest.raises(Interrupted):
        gate.check_open()
