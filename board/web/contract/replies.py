"""The shapes of the other replies that HTTP and the socket share, or that only HTTP gives."""

from enum import StrEnum
from typing import Literal

from ....supervisor.parser.model import Verdict
from ... import problems
from ...exports.tailoring import Members
from ...settings import Profile
from ...store.ledger import jobs, nodes, pairs
from .result import Finding, InvoiceLine, OrderSummary
from .shapes import Number, Shape, Time, always, sometimes

ErrorCode = StrEnum("ErrorCode", [*problems.Problem.by_code])  # type: ignore[misc]

NEXT = "Pass it as `after` for the next page. Null on the last"


class FieldError(Shape):
    field: str
    message: str


class AssetWarning(Shape):
    """Something that the page asked for and did not get."""

    code: str
    url: str
    message: str


class Problem(Shape):
    """An error, as in RFC 9457. Act on `code`, which decides the optional members."""

    type: str
    title: str
    status: int
    code: ErrorCode
    detail: str = always("The cause, for a person")
    job: str = sometimes("The job's id, if one was made")
    retry_after: int = sometimes("Seconds to wait before trying again")
    limit: str = sometimes("The limit that was hit, such as `slots` or `owner`")
    errors: list[FieldError] = sometimes("What is wrong with the request")
    reason: str = sometimes("A finer cause, for programs")
    gate: Literal["export", "compare"] = sometimes(
        "The closed gate. Absent if the database or the store is away"
    )
    state: str = sometimes("That of the gate or the pair")
    warnings: list[AssetWarning] = sometimes()
    learning: str = sometimes("Of a comparison")
    page: int = sometimes("Where in the invoice")
    ordinal: int = sometimes()
    row: int = sometimes("Where in the order")
    cell: str = sometimes()
    choices: list[str] = sometimes("The orders that the file holds")
    orders: list[OrderSummary] = sometimes("The same orders, with enough to choose between them")
    headings: list[str] = sometimes("Those of the order file, from which to give `columns`")
    cause: Literal["invoice", "layout"] = sometimes(
        "`invoice` if its printed figures disagree, `layout` if it could not be read"
    )
    findings: list[Finding] = sometimes("Where the invoice's arithmetic fails")
    findings_omitted: int = sometimes()
    unproven_rows: list[InvoiceLine] = sometimes("The lines as they were read")
    unproven_rows_omitted: int = sometimes()


class JobError(Shape):
    code: ErrorCode
    title: str
    retryable: bool


class JobDetails(Shape):
    """What only the job's owner sees."""

    label: str
    problem: Problem = sometimes("Why it did not succeed")
    filename: str | None = sometimes("Of an export")
    warnings: list[AssetWarning] = sometimes("Of an export that succeeded")
    verdict: Verdict = sometimes("Of a comparison that succeeded")
    profile: Profile = sometimes("This and the members after it are a comparison's")
    pair: str = sometimes()
    order_number: str | None = sometimes()
    previews: bool = sometimes()
    columns: dict[str, str] = sometimes()
    same_items: dict[str, str] = sometimes()
    invoice_number: str = sometimes("This and the next three, if the result has them")
    supplier: str = sometimes()
    amount_due: Number = sometimes()
    currency: str = sometimes()
    type: str = sometimes()
    capability: str = sometimes()
    operation: str = sometimes()
    learning: str = sometimes()


class Job(Shape):
    """A job's public record."""

    id: str
    seq: int = always("Rises with each new job")
    kind: Literal["export", "compare"]
    owner: str
    node: str
    attempt: int
    revision: int = always("Rises with each change")
    state: jobs.State
    created_at: Time
    started_at: Time | None
    ended_at: Time | None
    deadline_at: Time | None
    error: JobError | None
    outputs: list[str]
    details: JobDetails = sometimes("For the owner, when a job is got or listed with `details`")


class Step(Shape):
    at: Time
    state: jobs.State
    attempt: int
    error: ErrorCode | None


class Processes(Shape):
    warden_pid: int
    child_pid: int
    proof: str | None
    returncode: int | None
    cause: str | None


class Attempt(Shape):
    attempt: int
    processes: Processes | None


class JobInFull(Job):
    proof: str | None = always("How its processes are known to have ended")
    timeline: list[Step]
    attempts: list[Attempt]


class JobList(Shape):
    jobs: list[Job]
    next: str | None = always(NEXT)


class Gate(Shape):
    state: Literal["open", "paused", "disabled", "unavailable", "stopping"]
    reason: str | None = always("Why it is not open")
    limit: int
    active: int
    waiting: int
    refused: int = always("Since the server started")


class Gates(Shape):
    export: Gate
    compare: Gate


class Node(Shape):
    name: str
    state: nodes.State = always("`retired` only while its jobs are being settled")
    seen_at: Time = always("When it last reported, by its own clock")
    version: str
    gates: Gates = always("As at `seen_at`, so out of date unless it is serving")


class Layer(Shape):
    active: bool
    reason: str | None


class Retention(Shape):
    """How long a job and its files are kept after it ends."""

    compare_days: float
    export_hours: float


class Status(Shape):
    version: str
    node: str = always("The one that answered, which the other members are about")
    gates: Gates
    confinement: dict[str, Layer] = always("What was probed at start, by name")
    retention: Retention


class GotenbergCheck(Shape):
    status: Literal["up", "down"]
    timestamp: Time


class GotenbergHealth(Shape):
    status: Literal["up", "down"]
    details: dict[str, GotenbergCheck]


class Pair(Shape):
    """An invoice and an order on their way to one comparison."""

    id: str
    state: pairs.State
    profile: Profile
    goal: str
    generation: int = always("Which try at uploading this is, of two at most")
    created_at: Time
    expires_at: Time
    job: str | None


class PairList(Shape):
    pairs: list[Pair]


class BudgetInUse(Shape):
    jobs: int
    used: int
    ends_at: Time


class Goal(Shape):
    id: str
    name: str
    default: bool
    due_at: Time | None
    budget: BudgetInUse | None


class GoalList(Shape):
    goals: list[Goal]


class Publication(Shape):
    slug: str
    url: str
    published_at: Time


class Document(Shape):
    id: str
    name: str
    kind: Literal["html", "markdown", "template"]
    template: str | None
    created_at: Time
    updated_at: Time
    publication: Publication | None


class DocumentInFull(Document):
    """With the members of its source, as they were sent."""

    html: str = sometimes()
    markdown: str = sometimes()
    data: Members = sometimes()
    assets: dict[str, str] = sometimes("In base64, by path")
    options: Members = sometimes()


class DocumentList(Shape):
    documents: list[Document]
    next: str | None = always(NEXT)
