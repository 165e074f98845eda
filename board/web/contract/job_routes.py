"""The routes of jobs, and what all routes that start one have in common."""

from ... import problems as p
from ...jobs.queries import JobFilter
from ..routing import BYTES, JSON, PDF, TEXT, Reply, json_of
from . import replies as r
from .parts import DONE, Operation
from .result import ComparisonResult, Manifest

ANY_JOB = (
    p.GateClosed,
    p.Cancelled,
    p.Interrupted,
    p.OutputLost,
    p.TerminationUnconfirmed,
    p.NotFound,
    p.StorageFull,
)
STANDING = (p.AuthorityChanged, p.BudgetSpent, p.DeadlineTooClose, p.CompareQuotaExceeded)
WAITING = ("Prefer", "Idempotency-Key")
A_FILE = ("Tympan-Job", "Content-Disposition")
ACCEPTED = json_of(r.Job, 202, "Tympan-Job", "Location", "Preference-Applied")

JOB = "/api/jobs/{job_id}"
OUTPUTS: dict[str, object] = {
    PDF: BYTES,
    JSON: ComparisonResult | Manifest,
    "text/markdown": TEXT,
    "text/csv": TEXT,
    "image/png": BYTES,
}
JOBS = (
    Operation(
        "list_jobs",
        "GET /api/jobs",
        "List jobs, newest first",
        json_of(r.JobList),
        query=JobFilter,
        note="A user sees their own jobs, and an operator all.",
    ),
    Operation("get_job", f"GET {JOB}", "Get a job", json_of(r.JobInFull)),
    Operation(
        "delete_job", f"DELETE {JOB}", "Delete an ended job and its files", DONE, (p.Conflict,)
    ),
    Operation(
        "cancel_job",
        f"POST {JOB}/cancel",
        "Cancel a job, and wait for its processes to end",
        json_of(r.Job),
        (p.Conflict,),
    ),
    Operation(
        "retry_job",
        f"POST {JOB}/retry",
        "Queue an interrupted comparison again",
        json_of(r.Job),
        (*STANDING, p.Conflict, p.GateClosed, p.Interrupted, p.OutputLost),
    ),
    Operation(
        "get_output",
        f"GET {JOB}/outputs/{{output}}",
        "Download an output",
        {200: Reply("The file", OUTPUTS, A_FILE)},
        (p.OutputLost,),
        note="An export has document.pdf. A comparison has result.json, report.md, "
        "comparison.csv and manifest.json, and with `previews` page-N.png.",
    ),
)
