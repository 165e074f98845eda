"""The codes of the United Nations' lists that say what a document or a charge is."""

from ...model import DocumentType
from .content import AllowanceOrCharge

# List 1001. Any other code, such as 325 for a pro forma, is no bill to pay.
_TYPES: dict[DocumentType, str] = {
    "invoice": """71 80 82 84 102 130 202 203 204 211 218 219 295 326 331 380 382 383 384 385 386
        387 388 389 390 393 394 395 456 458 471 472 473 500 501 527 553 575 623 633 751 780 817 870
        875 876 877 935""",
    "credit_note": "81 83 261 262 296 308 381 396 420 457 502 503 532",
}
_TYPE_OF = {code: kind for kind, codes in _TYPES.items() for code in codes.split()}

# List 7161, for the charges that an order is likely to have a row for.
_CHARGES = {
    "Freight": "FC DL SAA SAB AAT",
    "Packaging": "ABL PC",
    "Handling": "HD HH",
    "Insurance": "IN",
    "Customs": "ABW",
    "Installation": "IF",
}
_NAME_OF = {code: name for name, codes in _CHARGES.items() for code in codes.split()}


def document_type(code: str) -> DocumentType:
    return _TYPE_OF.get(code, "other")


def name_of(change: AllowanceOrCharge) -> str:
    """The invoice's own words, or else what its code stands for."""
    by_code = _NAME_OF.get(change.reason_code or "", "Charge") if change.is_charge else "Discount"
    return change.reason or by_code
