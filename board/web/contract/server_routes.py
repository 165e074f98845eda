"""The routes of accounts, of the server itself and of the web app."""

from ... import problems as p
from ...accounts.directory import NewToken, NewUser
from ...accounts.sessions import NewPassword, SignIn
from ..routes.status import GateOrder
from . import replies as r
from .parts import BYTES, DONE, JSON, PROBLEM, TEXT, Operation, Reply, WhoAsks, json_of

SIGNED_IN = json_of(r.Session, 200, "Set-Cookie")
SIGNING_IN = (p.Unauthenticated, p.Forbidden, p.GateClosed)
ACCOUNTS = (
    Operation(
        "sign_in",
        "POST /api/session",
        "Sign in, and get a session's cookie",
        SIGNED_IN,
        SIGNING_IN,
        body={JSON: SignIn},
        access="anyone",
        note="Send either `name` and `password`, or `token`. A program needs no session.",
    ),
    Operation(
        "get_session",
        "GET /api/session",
        "Tell who is signed in",
        json_of(r.Session),
        query=WhoAsks,
    ),
    Operation(
        "sign_out",
        "DELETE /api/session",
        "Sign out. A token stays valid",
        {204: Reply("Done", headers=["Set-Cookie"])},
    ),
    Operation(
        "set_password",
        "POST /api/password",
        "Spend a one-time link on a password, and sign in",
        SIGNED_IN,
        SIGNING_IN,
        body={JSON: NewPassword},
        access="anyone",
        note="`link` is what follows the # of the link.",
    ),
    Operation(
        "create_token",
        "POST /api/tokens",
        "Make a token for yourself",
        json_of(r.IssuedToken, 201),
        body={JSON: NewToken},
        needs_body=False,
    ),
    Operation(
        "list_tokens",
        "GET /api/tokens",
        "List your tokens, or as an operator all",
        json_of(r.TokenList),
    ),
    Operation("revoke_token", "DELETE /api/tokens/{token_id}", "Revoke a token", DONE),
    Operation(
        "add_user",
        "POST /api/users",
        "Add a user",
        json_of(r.InvitedUser, 201),
        (p.Conflict,),
        body={JSON: NewUser},
        access="operator",
    ),
    Operation(
        "list_users", "GET /api/users", "List the users", json_of(r.UserList), access="operator"
    ),
    Operation(
        "remove_user",
        "DELETE /api/users/{user}",
        "Remove a user and all that they own",
        DONE,
        (p.Conflict,),
        access="operator",
    ),
)

CONTROLS = {
    "pause": ("Refuse new jobs, and let running ones finish", "all nodes"),
    "resume": ("End a pause", "all nodes"),
    "recover": (
        "Reopen a disabled gate, on your word that its processes are gone",
        "the node that answers",
    ),
}
SERVER = (
    Operation("get_status", "GET /api/status", "Get the gates and confinement", json_of(r.Status)),
    *(
        Operation(
            f"{action}_gate",
            f"POST /api/gates/{{gate}}/{action}",
            summary,
            json_of(r.Gate),
            () if action == "pause" else (p.Conflict,),
            query=GateOrder,
            access="operator",
            note=f"Without `node`, it is for {scope}.",
        )
        for action, (summary, scope) in CONTROLS.items()
    ),
    Operation(
        "list_nodes",
        "GET /api/nodes",
        "List the nodes with their gates",
        json_of(r.NodeList),
        access="operator",
    ),
    Operation(
        "retire_node",
        "POST /api/nodes/{node}/retire",
        "End an absent node's jobs, on your word that it and its processes are gone",
        DONE,
        (p.Conflict,),
        access="operator",
    ),
    Operation(
        "get_health", "GET /healthz", "Tell that it answers", json_of(r.Health), access="anyone"
    ),
    Operation(
        "get_readiness",
        "GET /readyz",
        "Tell whether it can take a job",
        {
            **json_of(r.Health),
            503: Reply(
                "No gate is open, the disk is full, or the database or the store is away",
                {PROBLEM: r.Problem},
            ),
        },
        access="anyone",
    ),
    Operation(
        "get_metrics",
        "GET /metrics",
        "Get metrics for Prometheus",
        {200: Reply("In Prometheus's text format", {"text/plain": TEXT})},
        access="operator",
    ),
    *(
        Operation(
            f"get_{kind}",
            f"GET /{kind}.json",
            summary,
            {200: Reply("The document", {JSON: {"type": "object"}})},
            access="anyone",
        )
        for kind, summary in (("openapi", "Describe HTTP"), ("asyncapi", "Describe the WebSocket"))
    ),
)

UNCHANGED = {304: Reply("The ETag in If-None-Match is still the right one")}
WEB_APP = (
    *(
        Operation(
            f"{page or 'cockpit'}_page",
            f"GET /{page}",
            "Get a page of the web app",
            {200: Reply("The page", {"text/html": TEXT}), **UNCHANGED},
            access="anyone",
        )
        for page in ("", "export", "cv", "compare", "account", "welcome")
    ),
    Operation(
        "get_static_file",
        "GET /static/{file}",
        "Get a file of the web app, or a sample",
        {200: Reply("The file", {"*/*": BYTES}), **UNCHANGED},
        access="anyone",
    ),
)
