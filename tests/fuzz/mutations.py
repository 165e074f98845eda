"""Small changes to bytes, text and JSON, of the kinds that parsers stumble over."""

import json
import re

NUMBERS = [
    *("0", "-0", "-1", "1", "2", "0.00", "1.000", "1,000", "1.234,56", "1'000", ".5", "5.", "5-"),
    *("(5)", "100%", "1/0", "1e3", "1e999", "1e-999", "1E+999999999999999999999", "NaN", "sNaN"),
    *("Infinity", "²", "½", "①", "٣", "１２", "1_0", "65536", "4294967296"),
    *(str(2**63), "9" * 31, "9" * 400, "9" * 5000, f"0.{'0' * 40}1"),
]
ODD_TEXT = [
    *" \t\r\n\0\x0b\x1c\x7f\x85\xa0\u0301\u200b\u2028\u202e\ufeff\uffff",
    *"ßİﬃ𝟗😀€$%'\"\\/=-+.,;|<&*_`[(",
    *("", "\r\n", "../", "%00", "{{7*7}}", "{0}", "=1+1", "EUR", "Total"),
]
ODD_VALUES = [
    *(None, True, False, 0, -1, 1.5, 1e308, 5e-324, 2**63, 10**400, [], {}, [[]], [None], {"": {}}),
    *("0001-01-01", "9999-12-31T23:59:59-23:59", "2030-02-30", "http://[", "xx_YY", "root"),
]
TOKEN = re.compile(rb"[0-9][0-9.,]*|/?[A-Za-z_]+|.", re.DOTALL)


def few(rng):
    return range(rng.choice([1, 1, 1, 2, 3, 6]))


def stretch(rng, piece):
    """Repeated, at times so often that quadratic work shows."""
    length = rng.choices([8, 300, 5_000, 60_000], [8, 4, 2, 1])[0]
    return piece * max(2, length // max(len(piece), 1))


def mutate_text(rng, text, words=()):
    start = rng.randint(0, len(text))
    end = start + rng.choice([0, 1, 2, 5])
    new = rng.choice(rng.choice([NUMBERS, ODD_TEXT, words or ODD_TEXT]))
    match rng.randrange(5):
        case 0 | 1:
            return new
        case 2:
            return text[:start] + stretch(rng, text[start:end] or new) + text[start:]
    return text[:start] + new + text[end:]


def mutate_bytes(rng, data, words=()):
    for _ in few(rng):
        at = rng.randint(0, len(data))
        token = TOKEN.match(data, at)
        end = rng.choice([at, token.end() if token else at, at + rng.randrange(20)])
        other = rng.randint(0, len(data))
        match rng.randrange(8):
            case 0:
                new = b""
            case 1:
                new = rng.randbytes(end - at)
            case 2:
                new = data[other : other + rng.randrange(60)]
            case 3:
                new = stretch(rng, data[at:end])
            case 4 if numbers := list(re.finditer(rb"[0-9][0-9.]*", data[:10_000])):
                (at, end), new = rng.choice(numbers).span(), rng.choice(NUMBERS).encode()
            case _:
                new = rng.choice(rng.choice([ODD_TEXT, words or ODD_TEXT])).encode()
        data = data[:at] + new + data[end:]
    return data


def mutate_value(rng, value, words=()):
    """A copy of a JSON value with one change, most often in a leaf."""
    if isinstance(value, dict) and value and rng.random() < 0.95:
        name, changed = rng.choice(list(value)), dict(value)
        match rng.randrange(12):
            case 0:
                del changed[name]
            case 1:
                changed[mutate_text(rng, name, words)] = changed.pop(name)
            case _:
                changed[name] = mutate_value(rng, value[name], words)
        return changed
    if isinstance(value, list) and value and rng.random() < 0.9:
        at = rng.randrange(len(value))
        new = [mutate_value(rng, value[at], words)] * rng.choice([0, 1, 1, 1, 1, 20])
        return [*value[:at], *new, *value[at + 1 :]]
    if isinstance(value, str | int | float) and rng.random() < 0.7:
        return mutate_text(rng, str(value), words)
    if rng.random() < 0.1:
        for _ in range(rng.choice([1, 50, 190])):
            value = rng.choice([[value], {"a": value}])
        return value
    return rng.choice(ODD_VALUES)


def mutate_json(rng, value, words=()):
    for _ in few(rng):
        value = mutate_value(rng, value, words)
    text = json.dumps(value, ensure_ascii=rng.random() < 0.5)
    data = text.encode(rng.choice(["utf-8"] * 8 + ["utf-8-sig", "utf-16"]))
    if rng.random() < 0.2:
        return mutate_bytes(rng, data, ["\\ud800", "\\u0000", "[", '{"a":', "null", "1e999"])
    return data


def assert_sendable(value):
    json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
