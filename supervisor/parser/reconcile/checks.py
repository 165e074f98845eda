"""Which checks passed, which failed, and which lacked what they need."""

from collections.abc import Collection, Iterator

from ..model import Finding, Invoice, Outcome

# The findings that fail each check.
FAILED_BY = {
    "lines": ("line_arithmetic", "total_mismatch"),
    "totals": ("unexplained_amount", "several_invoices"),
    "tax": ("tax_mismatch",),
    "document_type": ("not_an_invoice", "credit_note"),
    "currency": ("currency_conflict", "currency_unclear"),
    "order_number": ("other_order",),
    "supplier": ("other_supplier",),
    "received": ("not_received",),
    "billed_before": ("billed_before",),
    "xml": ("xml_differs",),
}


def unproved_totals(invoice: Invoice) -> Iterator[Finding]:
    """Payment must be earned by totals that passed. Only the strict wording prints none."""
    told = any(
        finding.code in (*FAILED_BY["totals"], "total_mismatch") for finding in invoice.findings
    )
    if invoice.total is not None and invoice.totals.explained != "passed" and not told:
        yield Finding(
            "unexplained_amount",
            "The invoice's sums could not be followed from its lines to its amount due. Check "
            "them by hand.",
        )


def list_checks(
    invoice: Invoice, made: Collection[str], findings: Collection[Finding]
) -> dict[str, Outcome]:
    """`made` names the checks against the order for which both sources held what they need."""
    outcomes: dict[str, Outcome] = dict.fromkeys(FAILED_BY, "not_checked")
    outcomes["lines"] = "not_checked" if invoice.total is None else "passed"
    outcomes["totals"] = invoice.totals.explained
    outcomes["tax"] = invoice.totals.tax_check
    outcomes["xml"] = "passed" if invoice.is_held_against_xml else "not_checked"
    codes = {finding.code for finding in findings}
    for name, failed_by in FAILED_BY.items():
        if not codes.isdisjoint(failed_by):
            outcomes[name] = "failed"
        elif name in made:
            outcomes[name] = "passed"
    return outcomes
