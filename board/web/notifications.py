"""What the server sends on a WebSocket without being asked."""

from typing import Annotated

from ..jobs.gates import PublicGates
from ..jobs.telemetry import PublicTelemetry
from ..nodes.roster import PublicNode
from ..shapes import Shape
from ..store.ledger.jobs import PublicJob
from .rpc_table import Notification

Cursor = Annotated[str, "Opaque. Pass it as `since` to go on from here"]


class Heartbeat(Shape):
    cursor: Cursor


class JobChanged(Heartbeat):
    job: PublicJob


class JobRemoved(Heartbeat):
    id: str


class PublicRoster(Shape):
    nodes: list[PublicNode]
    node: Annotated[str, "The one that holds this socket, whose gates and telemetry it gets"]


JOB = Notification("job", JobChanged, "A job changed. Each change comes once and in order")
JOB_REMOVED = Notification("job.removed", JobRemoved, "A job was deleted")
GATES = Notification(
    "gates", PublicGates, "A gate changed. Sent after subscribing, or after a refusal"
)
HEARTBEAT = Notification("heartbeat", Heartbeat, "Sent every 15 s after subscribing")
NODES = Notification(
    "nodes", PublicRoster, "Sent every second to an operator's subscription, on PostgreSQL"
)
TELEMETRY = Notification("telemetry", PublicTelemetry, "The whole present state of the slots")
