"""Why a workbook is not read."""

from ..parser.refusal import Refusal, invalid_csv, over_limit


def not_a_workbook(what: str) -> Refusal:
    message = f"The order is {what}. Save its table as an Excel workbook (.xlsx) or as CSV."
    return invalid_csv("not_a_workbook", message)


def damaged(fault: str = "is damaged or incomplete") -> Refusal:
    message = f"The order's workbook {fault}. Export it again, or open it and save it as .xlsx."
    return invalid_csv("damaged_workbook", message)


def encrypted() -> Refusal:
    message = "The order's workbook is protected by a password. Save a copy without one."
    return invalid_csv("encrypted_workbook", message)


def too_large(excess: str) -> Refusal:
    message = f"The order's workbook {excess}. Copy the orders that you need to a new workbook."
    return over_limit("workbook_too_large", message)
