"""Currency codes and signs, and which currencies a sign can stand for."""

from decimal import Decimal

CODES = frozenset(
    """
    AED ARS AUD BAM BDT BGN BHD BRL CAD CHF CLP CNY COP CRC CZK DKK DOP DZD EGP EUR GBP GEL GHS GTQ
    HKD HRK HUF IDR ILS INR IQD ISK JOD JPY KES KRW KWD KZT LKR LYD MAD MKD MUR MXN MYR NGN NOK NPR
    NZD OMR PEN PHP PKR PLN QAR RON RSD RUB SAR SEK SGD THB TND TRY TWD TZS UAH UGX USD UYU VND XAF
    XOF XPF ZAR
    """.split()  # noqa: SIM905
)
THREE_DECIMALS = frozenset({"BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"})
# Invoices in these are often rounded to the smallest coin, with no row that says so.
_COINS = {"CHF": "0.05"} | dict.fromkeys(("CZK", "HUF", "INR", "ISK", "NOK", "SEK"), "1")

# In lower case, and without a closing full stop.
_SIGNS = {
    "€ euro euros": "EUR",
    "$": "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU DOP BRL",
    "us$ $us": "USD",
    "c$ ca$ $ca can$": "CAD",
    "a$ au$": "AUD",
    "nz$": "NZD",
    "s$ sg$": "SGD",
    "hk$": "HKD",
    "nt$": "TWD",
    "mx$": "MXN",
    "r$": "BRL",
    "£": "GBP EGP",
    "¥ ￥": "JPY CNY",
    "円 jp¥": "JPY",
    "元 cn¥ rmb": "CNY",
    "kr": "NOK SEK DKK ISK",
    "nkr": "NOK",
    "dkr": "DKK",
    "fr sfr": "CHF",
    "zł zl": "PLN",
    "kč kc": "CZK",
    "ft": "HUF",
    "lei": "RON",
    "лв": "BGN",
    "₹": "INR",
    "rs ₨": "INR PKR LKR NPR MUR",
    "rp": "IDR",
    "rm": "MYR",
    "₩": "KRW",
    "₽ руб": "RUB",
    "₴ грн": "UAH",
    "₺ tl": "TRY",
    "₪": "ILS",
    "₦": "NGN",
    "₱": "PHP",
    "₫": "VND",
    "฿": "THB",
    "ksh": "KES",
}
_DENOTED = {
    sign: frozenset(codes.split()) for signs, codes in _SIGNS.items() for sign in signs.split()
} | {code.lower(): frozenset({code}) for code in CODES}


def denoted_by(mark: str | None) -> frozenset[str]:
    """The currencies that a code or a sign can stand for; none if it is neither."""
    return _DENOTED.get((mark or "").lower().removesuffix("."), frozenset())


def cash_coin(currencies: frozenset[str]) -> Decimal | None:
    return max((Decimal(_COINS[code]) for code in currencies & _COINS.keys()), default=None)


def code_of(mark: str | None) -> str | None:
    """The one currency that a mark stands for. A bare `£` is sterling; a bare `$` is unknown."""
    denoted = denoted_by(mark)
    return "GBP" if mark == "£" else next(iter(denoted)) if len(denoted) == 1 else None
