"""Naming an order's columns and confirming a hint, through each door."""

import json

import pytest
from click.testing import CliRunner

from tests.board.comparisons.test_auto import invoice, order
from tests.servers import refusal
from tympan.board import cli
from tympan.board.client import Client, SameItem
from tympan.board.comparisons.one_step import OneStepChoices

PAD = ("PAD-02", "Pad", 2, "2.00", "4.00")
PAIR = (
    invoice([("A=0017", "Pen", 3, "1.50", "4.50"), PAD]),
    order([("A=17", "Pen", 3, "1.50", "4.50"), PAD]),
)
SAME = {"A=0017": "A=17"}


def test_a_hint_says_how_to_confirm_it_and_the_result_records_that(ada):
    first = ada.compare(*PAIR).json()
    confirm = first["rows"][0]["confirm"]
    assert (first["verdict"], first["confirmed"]) == ("discrepancies", [])
    second = ada.compare(*PAIR, same_items=json.dumps({confirm["invoice"]: confirm["order"]}))
    assert (second.json()["verdict"], second.json()["confirmed"]) == ("match", [confirm])
    assert second.json()["rows"][0]["matched_by"] == "confirmed"
    details = ada.job(second.headers["Tympan-Job"])["details"]
    assert (details["same_items"], details["currency"]) == (SAME, "EUR")


def test_columns_that_cannot_be_guessed_are_named(ada):
    pair = invoice([PAD, PAD]), order([("PAD-02", 4, "2.00")], ("Aa", "Bb", "Cc"))
    assert ada.compare(*pair).json()["headings"] == ["Aa", "Bb", "Cc"]
    columns = {"sku": "Aa", "qty": "Bb", "unit_price": "Cc"}
    found = ada.compare(*pair, columns=json.dumps(columns)).json()
    assert (found["verdict"], found["order"]["columns"]) == ("match", columns)


def test_the_socket_takes_them_as_objects(ada):
    with ada.socket() as socket:
        job = socket.call("compare.submit", pair=ada.sealed_pair(*PAIR), same_items=SAME)
    assert ada.ended(job["id"])["details"]["verdict"] == "match"


def test_the_client_takes_them_as_mappings(ada):
    with Client(ada.server.url, ada.token) as client:
        found = client.compare(*PAIR, same_items=SAME)
        assert client.status().retention.compare_days == 7
    assert found.confirmed == (SameItem(invoice="A=0017", order="A=17"),)
    assert (found.checks["lines"], found.rows[1].invoice.cites[0].position) == ("passed", 2)


def test_the_command_takes_them_as_flags(ada, tmp_path):
    paths = [tmp_path / "invoice.pdf", tmp_path / "order.csv"]
    for path, data in zip(paths, PAIR, strict=True):
        path.write_bytes(data)

    def run(*flags):
        env = {"TYMPAN_SERVER": ada.server.url, "TYMPAN_TOKEN": ada.token}
        return CliRunner().invoke(cli.tympan, ["compare", *map(str, paths), *flags], env=env)

    assert run("--same-item", r"A\=0017=A=17").exit_code == 0
    without_total = json.loads(run("--column", "total=", "--json").stdout)
    assert without_total["order"]["ignored_columns"] == ["Line total"]
    assert "write it as ROLE=HEADING" in run("--column", "qty").stderr
    assert "given twice" in run("--column", "qty=A", "--column", "qty=B").stderr


@pytest.mark.parametrize(
    ("choices", "said"),
    [
        ({"same_items": '{"B-1": "A=17"}'}, "The invoice has no item “B-1”"),
        ({"same_items": '{"A=0017": "B-1"}'}, "The order has no item “B-1”"),
        ({"same_items": json.dumps(SAME), "profile": "strict"}, "Use the auto profile"),
        ({"same_items": json.dumps({str(n): "1" for n in range(101)})}, "at most 100"),
        ({"columns": json.dumps({"qty": "x" * 201})}, "at most 200"),
        ({"columns": '{"colour": "Farbe"}'}, "a role must be one of sku"),
        ({"columns": "qty=Menge"}, "columns: give a JSON object"),
        ({"columns": "[]"}, "columns: expected a JSON object"),
    ],
)
def test_a_bad_choice_is_refused_in_words(ada, choices, said):
    response = ada.compare(*PAIR, **choices)
    assert refusal(response) == (400, "invalid_request")
    assert said in response.json()["detail"]


def test_they_are_part_of_what_an_idempotency_key_stands_for(ada):
    key = {"Idempotency-Key": "choices"}
    ada.compare(*PAIR, headers=key).raise_for_status()
    for choice in ({"same_items": json.dumps(SAME)}, {"columns": '{"qty": "Quantity"}'}):
        assert refusal(ada.compare(*PAIR, headers=key, **choice)) == (422, "idempotency_mismatch")


def test_a_request_without_them_keeps_the_identity_that_stored_jobs_have():
    released = {"profile", "goal", "priority", "deadline", "previews", "order_number"}
    assert OneStepChoices().identity().keys() == released
