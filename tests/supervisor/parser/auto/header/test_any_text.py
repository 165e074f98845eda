"""Whatever a page holds, the header is read without an error, and from what is printed."""

import random
import tomllib
from pathlib import Path

from tests.supervisor.parser.auto.header.typed import TABLE, header_of
from tympan.supervisor.parser.auto.header import vocabulary
from tympan.supervisor.parser.auto.words import Stamp

LANGUAGES = tomllib.loads(Path(vocabulary.__file__).with_suffix(".toml").read_text("utf-8"))
ENTRIES = [
    entry for tags in LANGUAGES.values() for listed in tags.values() for entry in listed.split(", ")
]
ODDITIES = [
    *":#()/-–,.|№°º'€½²ß\u0301\ufffd",
    *("17", "A-17", "PO 5", "03/04/2026", "3 May 2026", "99.99.9999", "٣/٤/٢٠٢٦", "1,50", "日本"),
    *("Alder Ltd", "DE89 3704 0044 0532 0130 00", "DE123456789", "Invoice", "no.", "Your order"),
]


def test_each_entry_is_written_as_text_is_folded():
    plain = [entry.removeprefix("*") for entry in ENTRIES]
    assert [each for each in plain if " ".join(vocabulary.folded_words(each)) != each] == []
    assert max(len(entry.split()) for entry in ENTRIES) <= vocabulary.LONGEST_ENTRY


def jumble(dice, lines):
    def line():
        pieces = [dice.choice(dice.choice([ENTRIES, ODDITIES])) for _ in range(dice.randint(1, 6))]
        text = "".join(each.strip("*") + dice.choice(["", " ", " ", "    "]) for each in pieces)
        return dice.choice(["{}", "{}", "*{}*", "^{}^"]).format(text)

    return "\n".join(line() for _ in range(lines))


def test_a_number_is_only_ever_what_the_page_prints():
    dice, numbers = random.Random(12), 0
    for _ in range(400):
        head, foot, notes = jumble(dice, 8), jumble(dice, 3), jumble(dice, 2)
        stamp = Stamp(jumble(dice, 1), 40, (0, 0, 99, 99))
        header = header_of(head, foot, f"{TABLE}\n{notes}", [stamp])
        printed = "".join((head + notes + foot).split())
        for cited in filter(None, (header.number, *header.order_numbers)):
            assert cited.value.replace(" ", "") in printed
            numbers += 1
    assert numbers > 10
