"""What a caller may choose about a run, and what they may say of its decisions."""

import re
from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from ...supervisor.month.messages import LONGEST_REASON, MOST_FILES, Decision
from ..jobs.idempotency import Keyed
from ..order_columns import Columns
from ..validation import Base64, Line, Model

_PERCENT = r"^([0-9]{1,3}(?:[.,][0-9]{1,4})?) ?%?$"
_AMOUNT = r"^([0-9]{1,12}(?:[.,][0-9]{1,2})?)$"  # Three decimals could be a group of thousands.


def _number(pattern: str, text: str, remedy: str) -> str:
    if not (found := re.fullmatch(pattern, text.strip())):
        raise ValueError(remedy)
    return str(Decimal(found[1].replace(",", ".")))


def _percent(text: str) -> str:
    remedy = "give a percentage from 0 to 100, such as 2% or 0.5"
    if Decimal(number := _number(_PERCENT, text, remedy)) > 100:
        raise ValueError(remedy)
    return number


def _amount(text: str) -> str:
    return _number(_AMOUNT, text, "give an amount without a currency or grouping, such as 25.50")


Percent = Annotated[str, AfterValidator(_percent), Field(json_schema_extra={"pattern": _PERCENT})]
Amount = Annotated[str, AfterValidator(_amount), Field(json_schema_extra={"pattern": _AMOUNT})]
Reason = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_REASON)
]


class RunChoices(Model):
    price_tolerance: Percent | None = Field(
        None, description="How far above the order's a price may be, as in 2% or 2"
    )
    tolerance_limit: Amount | None = Field(
        None, description="The largest sum that the price tolerance may let pass"
    )
    columns: Columns | None = Field(
        None, description="By role, the heading of the orders' column. Empty if they have none"
    )
    label: Line | None = Field(None, description="What the job is called in your list of jobs")


class AnnouncedRun(RunChoices):
    files: int | None = Field(
        None, ge=0, description="How many documents follow. Too many are refused before the upload"
    )


class SentFile(Model):
    name: Annotated[str, StringConstraints(min_length=1)] = Field(description="Its relative path")
    data: Base64 = Field(description="In base64")


class SubmittedRun(RunChoices, Keyed):
    """A run that is small enough for one message. Each file is in base64."""

    documents: list[SentFile] = Field(min_length=1, max_length=MOST_FILES)
    orders: Base64
    receipts: Base64 | None = None
    suppliers: Base64 | None = None
    register_: Base64 | None = Field(None, alias="register")  # Every model has a `register`.


class Overrule(Model):
    decision: Decision
    reason: Reason = Field(description="Why. It is recorded with your name and the time")
