"""Lists of records: their names, their faults and their limits. Nothing here needs a browser."""

import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.board.exports.mail_merge.merging import invoice
from tympan.board.exports.conversion import filling
from tympan.board.exports.conversion.filling import Filler
from tympan.board.exports.conversion_reply import from_reply, to_reply
from tympan.board.exports.records import MAX_NAME, MAX_RECORDS, name_from
from tympan.board.exports.sources import Source, read_source
from tympan.board.problems import InvalidRequest, RenderFailed, TooLarge
from tympan.board.validation import validate

OWN = {"note.html": {"index.html": b"{{ text }}{{ 1 // by if by is defined }}"}}


@pytest.fixture(scope="module")
def fill():
    filler = Filler(OWN)

    def filled(template, data, **options):
        source = {"template": template, "data": data, "options": options}
        return filler.fill(validate(Source, source))

    return filled


def fields_of(refusal):
    return [error["field"] for error in refusal.value.members["errors"]]


def test_a_record_is_named_by_its_number_its_person_or_its_place(fill):
    def names(template, data, **options):
        return [record.name for record in fill(template, data, separate=True, **options).records]

    assert names("invoice", [invoice("A/1"), invoice(" ")]) == ["A/1", "2"]
    assert names("cv", [{"basics": {"name": "Ada"}}, {}]) == ["Ada", "2"]
    assert names("note", [{"text": "a"}] * 10)[::9] == ["01", "10"]
    records, pattern = [invoice("7"), invoice(8, buyer="Bo")], "{number} { buyer.name }"
    assert names("invoice", records, record_name=pattern) == ["7 Little Owl Press", "8 Bo"]
    assert names("invoice", records[:1], record_name="x{lines.1.sku}") == ["xS-7-1"]


@pytest.mark.parametrize("path", ["absent", "text.__class__", "text!r", "text:>9", "list", "0"])
def test_a_name_is_only_looked_up(fill, path):
    with pytest.raises(InvalidRequest) as refusal:
        fill("note", [{"text": "a", "list": []}], separate=True, record_name=f"{{{path}}}")
    assert fields_of(refusal) == [f"data.0.{path}"]


@given(st.text())
def test_what_is_looked_up_is_not_read_as_a_pattern(text):
    name = name_from("{a}", {"a": "{b}" + text, "b": "never"})
    assert name.startswith("{b}")
    assert len(name) <= MAX_NAME
    assert "\n" not in name


def test_every_bad_record_is_named_by_its_place(fill):
    records = [invoice(str(number)) for number in range(4)]
    records[1]["lines"][0]["unit_price"] = "much"
    records[3]["date"] = "soon"
    with pytest.raises(InvalidRequest) as refusal:
        fill("invoice", records)
    assert fields_of(refusal) == ["data.1.lines.0.unit_price", "data.3.date"]
    assert "record 2 of 4, data.1.lines.0.unit_price: " in refusal.value.detail
    assert "record 4 of 4, data.3.date: " in refusal.value.detail

    with pytest.raises(InvalidRequest, match=r"record 1 of 25, .* 15 more records") as refusal:
        fill("note", [{}] * 25)
    assert fields_of(refusal) == [f"data.{index}.text" for index in range(10)]


def test_a_record_that_is_empty_or_breaks_its_template_is_named_too(fill):
    with pytest.raises(InvalidRequest, match=r"record 2 of 2, data\.1: the page to print is empty"):
        fill("note", [{"text": "a"}, {"text": " "}])
    with pytest.raises(RenderFailed, match=r"record 2 of 2 \(data\.1\): The template note failed"):
        fill("note", [{"text": "a"}, {"text": "a", "by": 0}])


def test_a_record_that_breaks_its_template_does_not_hide_a_bad_one_before_it(fill):
    with pytest.raises(InvalidRequest) as refusal:
        fill("note", [{"text": "a"}, {}, {"text": "a", "by": 0}])
    assert fields_of(refusal) == ["data.1.text"]


def test_limits_say_how_many_records_fit(fill, monkeypatch):
    with pytest.raises(TooLarge, match="1,000 records at most, and this one has 1,001"):
        fill("note", [{}] * (MAX_RECORDS + 1))
    monkeypatch.setattr(filling, "MAX_RECORDS_BYTES", 250)
    with pytest.raises(TooLarge, match="only the first 2 fit"):
        fill("note", [{"text": "a" * 100}] * 5)
    monkeypatch.setattr(filling.time, "process_time", itertools.count(0, 3).__next__)
    with pytest.raises(TooLarge, match="filled in only the first 3"):
        fill("note", [{"text": "a"}] * 5)


def test_records_reach_the_server_as_they_left_the_task(fill):
    sent = fill("invoice", [invoice("A"), invoice("B")], separate=True, factur_x=True)
    reply = to_reply(sent)
    carried = type(reply)(json.loads(json.dumps(reply.values)), reply.files)
    assert sent.groups
    assert from_reply(carried, None) == sent
    del reply.files["/page/1"]
    with pytest.raises(RenderFailed):
        from_reply(reply, None)


def test_tailoring_changes_each_record_within_a_bound():
    def tailored(records, patch):
        stored = json.dumps({"template": "note", "data": records}).encode()
        return read_source({"stored": stored, "tailoring": json.dumps({"tailor": patch}).encode()})

    source = tailored([{"a": 1, "b": 1}, {"a": 2}], {"b": None, "c": 3})
    assert source.data == [{"a": 1, "c": 3}, {"a": 2, "c": 3}]
    with pytest.raises(TooLarge):
        tailored([{}] * 1000, {"c": "x" * 2000})
