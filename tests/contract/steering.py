"""Hooks for schemathesis. They keep it from ending its own run, and help it past the first refusal.

It cannot guess an id, a file's name or an invoice, so every other request is given real ones.
"""

import json
import os
from collections import Counter
from urllib.parse import unquote

import httpx
import schemathesis

from tests.months import THREE, form
from tests.pairs import strict_csv, strict_pdf

GIVEN = json.loads(os.environ["STEERING"])
LINES = [("PEN-01", 3, "1.50")]
FILES = {"invoice": strict_pdf(LINES), "order": strict_csv(LINES)}
LONGEST_DELAY = 0.05

operator = httpx.Client(
    base_url=GIVEN["url"], headers={"Authorization": f"Bearer {GIVEN['token']}"}, verify=False
)
calls = Counter()


@schemathesis.hook
def before_call(context, case, kwargs):
    calls[case.operation.label] += 1
    body = case.body if isinstance(case.body, dict) else {}
    path = case.path_parameters or {}
    is_of_a_run = case.path.startswith("/api/reconciliations/")
    if case.method.upper() == "DELETE" and not is_of_a_run:  # That only takes an overrule back.
        path.update({name: "other" for name in path if unquote(str(path[name])) in GIVEN["spared"]})
    elif calls[case.operation.label] % 2:
        path.update({name: GIVEN["known"][name] for name in path if name in GIVEN["known"]})
        if is_of_a_run:
            path["job_id"] = GIVEN["known"]["run"]
        if case.media_type == "multipart/form-data":
            body.update({side: FILES[side] for side in FILES if side in body})
            if "orders" in body:
                kwargs["files"] = form(THREE[:1])
            if "files" in body:
                fields = [(name, (None, str(body[name]))) for name in body if name != "files"]
                file = ("index.html", "<p>hello")
                if "pdf" in case.path:
                    file = ("a.pdf", FILES["invoice"])
                if calls[case.operation.label] % 10 == 1:  # Among many fields, one is always wrong.
                    fields = []
                if case.path == "/api/pdfs":
                    fields = [("finish", (None, '[{"op": "split"}]'))]
                kwargs["files"] = [("files", file), *fields]
    for options in (case.query, body, body.get("options")):
        delay = options.get("delay") if isinstance(options, dict) else None
        if isinstance(delay, int | float) and LONGEST_DELAY < delay <= 60:
            options["delay"] = LONGEST_DELAY


@schemathesis.hook
def after_call(context, case, response):
    if case.method.upper() != case.operation.method.upper():
        return
    name = case.operation.definition.raw["operationId"]
    with open("reached", "a") as reached:
        print(name, response.status_code, file=reached)
    if name == "pause_gate" and response.status_code == 200:
        operator.post(f"/api/gates/{case.path_parameters['gate']}/resume").raise_for_status()
