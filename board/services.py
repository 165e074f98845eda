"""The parts of one server, wired together. Every door is given this, and nothing else."""

from typing import Any

from ..supervisor.parser.host import ParserHost
from ..supervisor.witness import WitnessFolder
from . import __version__
from .accounts.directory import Directory
from .accounts.sessions import Sessions
from .comparisons.dispatcher import Dispatcher
from .comparisons.goals import Goals
from .comparisons.one_step import OneStep
from .comparisons.pairs import Pairs
from .comparisons.service import Comparisons
from .exports.documents.library import Library
from .exports.documents.links import Links
from .exports.service import Exports
from .exports.sources import Sources
from .exports.templates import Templates
from .janitor import Janitor
from .jobs.allowance import Allowance
from .jobs.book import Book
from .jobs.controls import Controls
from .jobs.custody import Custody
from .jobs.desk import Desk
from .jobs.feed import Feed
from .jobs.gates import Gate
from .jobs.recovery import Recovery
from .jobs.repeats import Repeats
from .jobs.runner import Runner
from .jobs.telemetry import Telemetry
from .nodes.roster import Roster
from .problems import GateClosed, Interrupted, Problem
from .store import Store
from .store.ledger.jobs import Kind
from .waiting import DebouncedSignal, Signal


class Services:
    def __init__(self, store: Store, witnesses: WitnessFolder) -> None:
        self.store, self.settings = store, store.settings
        self.directory = Directory(store.ledger, store.settings)
        self.sessions = Sessions(store.ledger, store.settings, store.keys.fingerprint)

        changed = Signal()
        # Jobs' events go out first, and a storm of refusals is not a storm of notifications.
        self.gate_news = DebouncedSignal(changed, lag=0.02, rest=0.03)
        export_gate = Gate(
            "export",
            self.settings.export_slots,
            self.settings.export_per_owner,
            changed,
            self.settings.export_max_wait,
        )
        compare_gate = Gate("compare", 1, 1, changed)
        self.gates: dict[Kind, Gate] = {"export": export_gate, "compare": compare_gate}
        custodies = {kind: Custody(store, witnesses, gate) for kind, gate in self.gates.items()}

        self.book = book = Book(store)
        self.feed = Feed(store.ledger)
        self.allowance = Allowance(store, self.feed)
        self.runner = runner = Runner(store, book, self.allowance if store.ledger.shared else None)
        self.roster = Roster(store, book, self.gates)
        self.desk = Desk(store, book, runner, self.feed)
        self.repeats = repeats = Repeats(store)

        self.sources = Sources(Templates(self.settings.templates_dir))
        self.exports = Exports(store, book, runner, repeats, custodies["export"], witnesses)
        self.library = Library(store, self.sources)
        self.links = Links(store, self.library, self.exports)

        parsers = ParserHost(witnesses, custodies["compare"])
        self.pairs = Pairs(store, compare_gate)
        self.comparisons = Comparisons(store, book, compare_gate, repeats)
        self.goals = Goals(store)
        self.one_step = OneStep(self.pairs, self.comparisons, repeats)
        self.dispatcher = Dispatcher(store, book, runner, self.feed, custodies["compare"], parsers)

        self.recovery = Recovery(
            store,
            book,
            witnesses,
            custodies,
            {"export": self.exports.settle, "compare": self.comparisons.settle},
            runner.has,
        )
        self.controls = Controls(store, self.gates, self.recovery)
        self.telemetry = Telemetry(
            runner,
            self.gates,
            {"export": self.exports.slots, "compare": [parsers]},
            lambda: self.dispatcher.queue,
        )
        self.janitor = Janitor(store, self.desk, self.pairs)

    async def obstacle(self) -> Problem | None:
        """Why no job of any kind could be taken now, if that is so."""
        if any(gate.state == "stopping" for gate in self.gates.values()):
            return Interrupted("The server is stopping.")
        try:
            await self.store.check_disk()
            await self.roster.current()  # Asks the database, if there is one.
            await self.store.vault.check_reachable()
        except Problem as problem:
            return problem
        if all(gate.state != "open" for gate in self.gates.values()):
            return GateClosed("No gate is open.")
        return None

    def public_gates(self) -> dict[str, Any]:
        return {kind: gate.public() for kind, gate in self.gates.items()}

    def status(self) -> dict[str, Any]:
        return {
            "version": __version__,
            "node": self.store.node,
            "gates": self.public_gates(),
            "confinement": {
                probe.name: {"active": probe.active, "reason": probe.reason}
                for probe in (*self.exports.probes, *self.dispatcher.probes)
            },
            "retention": {
                "compare_days": self.store.settings.compare_retention_days,
                "export_hours": self.store.settings.export_retention_hours,
            },
        }
