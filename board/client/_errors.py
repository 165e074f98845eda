"""Errors. `code` says exactly what happened; a class groups the codes that are handled alike."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import TypeAdapter

from ._comparison import InvoiceSummary, OrderSummary


class TympanError(Exception):
    """Any failure of a call. A code that has no class of its own is raised as this."""

    _codes: ClassVar[tuple[str, ...]] = ()

    def __init__(self, problem: Mapping[str, Any]) -> None:
        super().__init__(problem)
        self.problem: Mapping[str, Any] = problem
        self.code: str = problem["code"]
        self.detail: str = problem.get("detail") or problem.get("title") or self.code
        self.status: int | None = problem.get("status")
        self.job: str | None = problem.get("job")
        self.retry_after: float | None = problem.get("retry_after")

    def __str__(self) -> str:
        return f"{self.detail} [{self.code}]"

    @classmethod
    def _saying(cls, detail: str, **members: object) -> Self:
        return cls({"code": cls._codes[0], "detail": detail, **members})


class InvalidRequest(TympanError):
    """The request is at fault, and would be refused again."""

    _codes = ("invalid_request", "too_large", "idempotency_mismatch")


class Unauthenticated(TympanError):
    """The token is unknown or revoked."""

    _codes = ("unauthenticated",)


class NotFound(TympanError):
    """There is no such thing, or it is another owner's."""

    _codes = ("not_found",)


class DocumentChanged(TympanError):
    """The stored document is no longer the version that `if_match` names. Nothing was done."""

    _codes = ("precondition_failed",)


class Busy(TympanError):
    """There is no room just now. No job was made, so the call is safe to repeat."""

    _codes = ("pdf_capacity_exceeded", "compare_quota_exceeded")


class GateClosed(TympanError):
    """The gate is paused, disabled or unavailable, which takes an operator to change."""

    _codes = ("gate_closed",)


class DocumentRefused(TympanError):
    """A page cannot be printed, a PDF cannot be finished, or an invoice or order is unreadable."""

    _codes = (
        "pdf_render_failed",
        "pdf_unsupported",
        "pdf_nonconforming",
        "invoice_unsupported",
        "invoice_unproven",
        "invoice_not_found",
        "csv_invalid",
        "order_not_found",
        "limit_exceeded",
    )

    @property
    def cause(self) -> str | None:
        """Of `invoice_unproven`: `invoice` if its figures disagree, `layout` if it was not read."""
        return self.problem.get("cause")

    @property
    def causes(self) -> tuple[str, ...]:
        """Of `pdf_nonconforming`: each thing that keeps the PDF from meeting the standard."""
        return tuple(self.problem.get("causes", ()))

    @property
    def headings(self) -> tuple[str, ...]:
        """Those of an order file whose columns were not understood, to choose `columns` from."""
        return tuple(self.problem.get("headings", ()))

    @property
    def orders(self) -> tuple[OrderSummary, ...]:
        """Of `order_not_found`: the orders in the file, to choose `order_number` from."""
        return TypeAdapter(tuple[OrderSummary, ...]).validate_python(self.problem.get("orders", ()))

    @property
    def invoices(self) -> tuple[InvoiceSummary, ...]:
        """Those of a file that holds several, to choose `invoice_number` from."""
        listed = self.problem.get("invoices", ())
        return TypeAdapter(tuple[InvoiceSummary, ...]).validate_python(listed)


class CursorExpired(TympanError):
    """The events after the board's cursor are no longer kept. Open a new board."""

    _codes = ("cursor_expired",)


class ConnectionFailed(TympanError):
    """No whole answer came. The server may have acted on the request all the same."""

    _codes = ("connection_failed",)


class UnexpectedReply(TympanError):
    """What answered is not Tympan: a proxy whose server is down, or another program."""

    _codes = ("unexpected_reply",)


class StillRunning(TympanError):
    """The job had not ended when the time to wait for it was up. It goes on."""

    _codes = ("still_running",)


_BY_CODE = {code: kind for kind in TympanError.__subclasses__() for code in kind._codes}


def error_of(problem: Mapping[str, Any]) -> TympanError:
    return _BY_CODE.get(problem["code"], TympanError)(problem)
