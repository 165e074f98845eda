"""The socket's methods and notifications, and the shapes that only it sends."""

from typing import Literal, NamedTuple

from pydantic import BaseModel

from ...comparisons.kind import Comparisons
from ...comparisons.pairs import NewPair
from ...exports.kind import Exports
from ...jobs.activity import Periods
from .. import methods
from ..sockets import Subscription, TelemetryChoice
from .replies import Gates, Job, JobInFull, Node, Pair
from .shapes import Shape, Time, always, sometimes

CURSOR = "Opaque. Pass it as `since` to go on from here"


class Board(Shape):
    cursor: str = always(CURSOR)
    jobs: list[Job] = sometimes("The open jobs and the newest. Absent with `since`")
    gates: Gates
    node: str = sometimes("This and `nodes` are as in the notification `nodes`")
    nodes: list[Node] = sometimes()


class Roster(Shape):
    nodes: list[Node]
    node: str = always("The one that holds this socket, whose gates and telemetry it gets")


class Piece(Shape):
    data: str = always("In base64")
    offset: int
    size: int = always("Of the whole output")
    eof: bool


class Period(Shape):
    succeeded: int
    failed: int
    cancelled: int
    blocked: int
    refused: int
    mean_seconds: float | None = always("Of the jobs that succeeded")
    longest_seconds: float | None


class Activity(Shape):
    now: Time
    start: Time
    step: int
    export: list[Period]
    compare: list[Period]


class Heartbeat(Shape):
    cursor: str = always(CURSOR)


class JobChanged(Heartbeat):
    job: Job


class JobRemoved(Heartbeat):
    id: str


class SlotHolder(Shape):
    id: str
    owner: str
    started_at: Time | None
    stops_at: Time | None


class Usage(Shape):
    processes: int
    memory_bytes: int
    cpu_percent: int | None = always("100 is one core")


class Slot(Shape):
    in_use: bool
    phase: str | None
    job: SlotHolder | None
    usage: Usage | None = always("For operators only")


class Waiting(Shape):
    owner: str
    count: int
    why: Literal["slots", "owner", "closed"]


class GateTelemetry(Shape):
    slots: list[Slot]
    waiting: list[Waiting]


class Telemetry(Shape):
    now: Time
    export: GateTelemetry
    compare: GateTelemetry


class Method(NamedTuple):
    summary: str
    params: tuple[type[BaseModel], ...]  # Any one of these.
    result: type[BaseModel]


class Notification(NamedTuple):
    summary: str
    params: type[BaseModel]


METHODS = {
    "board.subscribe": Method(
        "Follow the jobs and gates, from now or from a cursor", (Subscription,), Board
    ),
    "board.telemetry": Method("Turn telemetry on or off", (TelemetryChoice,), TelemetryChoice),
    "board.activity": Method("Get counts and durations of recent periods", (Periods,), Activity),
    "export.submit": Method(
        "Start an export, which outlives the socket",
        Exports.requests,
        Job,
    ),
    "pair.reserve": Method("Reserve a pair, whose files then go by HTTP", (NewPair,), Pair),
    "compare.submit": Method("Queue the comparison of a sealed pair", Comparisons.requests, Job),
    "job.get": Method("Get a job", (methods.JobId,), JobInFull),
    "job.cancel": Method("Cancel a job, and wait for its processes to end", (methods.JobId,), Job),
    "job.retry": Method("Queue an interrupted comparison again", (methods.JobId,), Job),
    "job.output": Method("Read a piece of an output", (methods.OutputPiece,), Piece),
}

NOTIFICATIONS = {
    "job": Notification("A job changed. Each change comes once and in order", JobChanged),
    "job.removed": Notification("A job was deleted", JobRemoved),
    "gates": Notification("A gate changed. Sent after subscribing, or after a refusal", Gates),
    "heartbeat": Notification("Sent every 15 s after subscribing", Heartbeat),
    "nodes": Notification("Sent every second to an operator's subscription, on PostgreSQL", Roster),
    "telemetry": Notification("The whole present state of the slots", Telemetry),
}
