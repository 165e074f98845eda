"""The routes of comparisons, pairs and goals."""

from ... import problems as p
from ...comparisons.choices import NewComparison
from ...comparisons.goals import GoalChange, NewGoal
from ...comparisons.one_step import OneStepChoices
from ...comparisons.pairs import SIDES, NewPair
from ..routing import BYTES, FORM, JSON, FormBody, json_of
from . import replies as r
from .job_routes import A_FILE, ACCEPTED, ANY_JOB, STANDING, WAITING
from .parts import DONE, Operation
from .result import ComparisonResult

COMPARING = (
    *ANY_JOB,
    *STANDING,
    p.Conflict,
    p.InvoiceUnsupported,
    p.InvoiceUnproven,
    p.CsvInvalid,
    p.OrderNotFound,
    p.LimitExceeded,
    p.CompareTimeout,
)

PAIR = "/api/pairs/{pair_id}"
COMPARISONS = (
    Operation(
        "compare",
        "POST /api/comparisons",
        "Compare an invoice with an order",
        json_of(ComparisonResult, 200, *A_FILE) | ACCEPTED,
        COMPARING,
        body={FORM: FormBody(dict.fromkeys(SIDES, BYTES)), JSON: NewComparison},
        query=OneStepChoices,
        headers=WAITING,
        note="Send the PDF and the CSV as a form, with the choices in the query. Or name a sealed "
        "pair in JSON, with the choices beside it and an empty query.",
    ),
    Operation(
        "reserve_pair",
        "POST /api/pairs",
        "Reserve a pair, before uploading its files",
        json_of(r.Pair, 201),
        (*STANDING, p.NotFound, p.GateClosed),
        body={JSON: NewPair},
    ),
    Operation(
        "list_pairs", "GET /api/pairs", "List your pairs that have no job", json_of(r.PairList)
    ),
    Operation("get_pair", f"GET {PAIR}", "Get a pair", json_of(r.Pair)),
    Operation(
        "delete_pair", f"DELETE {PAIR}", "Delete a pair that has no job", DONE, (p.Conflict,)
    ),
    *(
        Operation(
            f"upload_{side}",
            f"PUT {PAIR}/{side}",
            f"Upload a pair's {side}",
            json_of(r.Pair),
            (*STANDING, p.Conflict, p.DigestMismatch, p.OutputLost, p.GateClosed, p.Interrupted),
            body={"application/octet-stream": BYTES},
            note="The second of the two uploads seals the pair.",
        )
        for side in SIDES
    ),
)

GOAL = "/api/goals/{goal_id}"
GOALS = (
    Operation(
        "create_goal",
        "POST /api/goals",
        "Name a piece of work, with a due date and a budget",
        json_of(r.Goal, 201),
        (p.Conflict,),
        body={JSON: NewGoal},
    ),
    Operation("list_goals", "GET /api/goals", "List your goals", json_of(r.GoalList)),
    Operation("get_goal", f"GET {GOAL}", "Get a goal", json_of(r.Goal)),
    Operation(
        "change_goal",
        f"PATCH {GOAL}",
        "Change a goal",
        json_of(r.Goal),
        (p.Conflict,),
        body={JSON: GoalChange},
        needs_body=False,
    ),
    Operation("delete_goal", f"DELETE {GOAL}", "Delete a goal", DONE, (p.Conflict,)),
)
