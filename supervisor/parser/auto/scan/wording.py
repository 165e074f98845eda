"""Words what is said about a scan so that it blames nobody. Any figure may have been misread."""

from dataclasses import replace

from ...model import NO_MONEY, Finding, Invoice
from ...refusal import Refusal, unsupported

ADVICE = "Scan it again at 300 dpi, ask the supplier for the PDF, or check it by hand."
ABOUT_FIGURES = ("tax_mismatch", "unexplained_amount")


def without_sums() -> Refusal:
    message = "The invoice prints no amounts and no total, so nothing proves what was recognised."
    return unsupported("scan_without_sums", message)


def without_blame(refusal: Refusal) -> Refusal:
    refused = refusal.refused
    extra = {**refused.extra, "cause": "layout"}
    said = f"This is a scan, and its text may have been misread. {refused.message}"
    if findings := extra.get("findings"):
        extra["findings"] = [{**each, "message": _as_seen(each["message"])} for each in findings]
        said = (
            "Tympan could not read this scan with certainty, and the invoice may well be right. "
            f"This is how it was read. {extra['findings'][0]['message']} {ADVICE}"
        )
    return Refusal(refused.code, extra.pop("reason"), said, **extra)


def with_caution(invoice: Invoice) -> Invoice:
    """With its findings as suspicions, and without the taxes and rates that nothing proves."""
    totals = invoice.totals
    if totals.tax_check != "passed":
        is_in_a_sum = invoice.tax_basis == "net" and not invoice.findings
        totals = replace(totals, tax=totals.tax if is_in_a_sum else None, tax_rates=())
    proved = {0, *(rate.value for rate in totals.tax_rates)}
    lines = (x if x.tax_rate in proved else replace(x, tax_rate=None) for x in invoice.lines)
    findings = (_suspected(x) if x.code in ABOUT_FIGURES else x for x in invoice.findings)
    return replace(invoice, lines=tuple(lines), totals=totals, findings=tuple(findings))


def _suspected(finding: Finding) -> Finding:
    """The money is held back until someone has looked, and is not called overbilled."""
    message = (
        "Check these figures against the paper, as the scan may have been misread. "
        + _as_seen(finding.message)
    )
    held_back = finding.held_back + finding.overbilled
    return replace(finding, message=message, overbilled=NO_MONEY, held_back=held_back)


def _as_seen(message: str) -> str:
    message = message.replace("the invoice prints", "the scan seems to show")
    return message.replace("is printed as", "seems to be printed as")
