"""What a caller may choose about a comparison."""

from typing import Annotated, Any

from pydantic import Field, StringConstraints

from ...supervisor.parser.messages import LONGEST_NAME, MOST_SAME_ITEMS
from ..jobs.idempotency import Keyed
from ..order_columns import Columns
from ..validation import Line, Model, Moment

# These choices are objects. In a query each is JSON text.
OBJECT_CHOICES = ("columns", "same_items")
LATER_CHOICES = (*OBJECT_CHOICES, "invoice_number")  # The first release did not have these.

# Not a `Line`: a key may hold a no-break space.
Name = Annotated[str, StringConstraints(min_length=1, max_length=LONGEST_NAME)]
SameItems = Annotated[dict[Name, Name], Field(max_length=MOST_SAME_ITEMS)]


class JobChoices(Model):
    priority: int = Field(0, ge=0, le=9, description="A higher one starts before your other jobs")
    deadline: Moment | None = Field(None, description="When the job must have ended")
    previews: bool = Field(False, description="Also draw the invoice's pages, as page-N.png")
    order_number: Line | None = Field(None, description="Picks one order from a file of several")
    invoice_number: Line | None = Field(
        None, description="Picks one invoice from a file of several. #2 picks the second"
    )
    columns: Columns | None = Field(
        None, description="By role, the heading of the order file's column. Empty if it has none"
    )
    same_items: SameItems | None = Field(
        None, description="By an invoice item's key, the key of the order's item that it bills"
    )

    def identity(self, include: set[str] | None = None) -> dict[str, Any]:
        """What a repeat must share. A job's stored digest may predate the later choices."""
        unused = {name for name in LATER_CHOICES if not getattr(self, name)}
        return self.model_dump(mode="json", include=include, exclude=unused)


class NewComparison(JobChoices):
    pair: Line


class SubmittedComparison(NewComparison, Keyed):
    pass
