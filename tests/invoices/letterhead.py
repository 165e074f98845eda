"""The top of an invoice: its title, the two parties, and its numbers and dates among decoys."""

from tests.invoices.sheet import width_of

# Numbers that are neither the invoice's nor the buyer's order's.
DECOYS = {
    "customer": ("1####", "K-####", "20###"),
    "own_order": ("SO-1####", "S00###", "3######"),
    "delivery_note": ("80######", "DN-####", "2025-9###"),
    "quotation": ("Q-2025-###", "6####"),
}


def title_of(bill, dice):
    return bill.words["credit_note" if "credit_note" in dice else "title"]


def reference_of(bill, dice, particulars):
    return f"{title_of(bill, dice)} {bill.words['number_sign']} {particulars.number}"


def draw_letterhead(pen, account, particulars):
    bill, dice = account.bill, account.dice
    middle = pen.sheet.width / 2
    halves = [(pen.left, middle - 8), (middle + 8, pen.right)]
    # On a credit note, "Invoice no." would be taken for the invoice that it credits.
    numbered = dice.feature("number_in_title", 1 if "credit_note" in dice else 0.3)
    title = reference_of(bill, dice, particulars) if numbered else title_of(bill, dice)
    supplier, buyer = parties_of(bill, dice, particulars)
    facts = facts_of(account, particulars)

    def draw_title(span, align):
        pen.write(title, span, align, bold=True, size=pen.fitting([title], span, 16))

    if "parties_side_by_side" in dice:
        draw_title((pen.left, pen.right), dice.pick("left", "centre", "right"))
        pen.y += 30
        dice.random.shuffle(halves)
        pen.y += max(map(pen.block, (supplier, buyer), halves)) + pen.line
        beside_facts, halves = [], sorted(halves, reverse=dice.chance(0.6))
    else:
        mirrored = dice.feature("supplier_on_the_right", 0.3)
        own, other = reversed(halves) if mirrored else halves
        align, name = "right" if mirrored else "left", supplier[0]
        pen.write(name, own, align, bold=True, size=pen.fitting([name], own, 14))
        if not dice.feature("title_above_table", 0.3):
            draw_title(other, "left" if mirrored else "right")
        pen.y += 20
        pen.y += pen.block(supplier[1:], own, align, headed=False) + 1.5 * pen.line
        if dice.feature("return_address", 0.25):
            sender = " · ".join([name, *particulars.supplier.address])
            pen.write(sender, halves[0], size=pen.fitting([sender], halves[0], 6))
            pen.y += 10
        beside_facts = buyer
    height = pen.block(beside_facts, halves[0])
    if dice.feature("facts_as_table", 0.3):
        pen.y += height + pen.line
        draw_facts_across(pen, facts)
    else:
        pen.y += max(height, draw_facts_down(pen, dice, facts, halves[1]))
    if "title_above_table" in dice:
        pen.y += pen.line
        draw_title((pen.left, pen.right), "left")
        pen.y += 20
    if "order_above_table" in dice:
        pen.y += pen.line
        pen.paragraph(f"{bill.words['order']} {', '.join(particulars.order_numbers)}")
    pen.y += dice.pick(10, 20, 40)


def parties_of(bill, dice, particulars):
    """The lines of the supplier's block and of the buyer's."""
    supplier, buyer = (
        [party.name, *party.address]
        + ([f"{particulars.tax_id_label}: {party.tax_id}"] if party.tax_id else [])
        for party in (particulars.supplier, particulars.buyer)
    )
    labelled = dice.feature("parties_side_by_side", 0.3)
    if dice.feature("supplier_details_in_footer", 0.35):
        supplier = supplier[: 3 if labelled else dice.pick(1, 3)]
    else:
        supplier.insert(3, f"Tel. +{dice.digits(2)} {dice.digits(3)} {dice.digits(6)}")
    colon = dice.pick("", ":")
    if labelled:
        supplier.insert(0, bill.words["seller"] + colon)
    if labelled or dice.chance(0.5):
        buyer.insert(0, bill.words["buyer"] + colon)
    return supplier, buyer


def facts_of(account, particulars):
    words, style, dice = account.words, account.style, account.dice
    facts = [(words["issued"], style.date(particulars.date))]
    if "number_in_title" not in dice:
        facts.insert(dice.pick(0, 0, 1), (words["number"], particulars.number))
    others = [
        (words[name], dice.code(dice.pick(*patterns)))
        for name, patterns in DECOYS.items()
        if dice.feature(f"decoy_{name}", 0.6 if name == "customer" else 0.25)
    ]
    if dice.feature("decoy_delivery_date", 0.3):
        others.append((words["delivered"], style.date(particulars.day(-dice.between(1, 9)))))
    if particulars.due_date:
        others.append((words["due_date"], style.date(particulars.due_date)))
    if particulars.order_numbers and not dice.feature("order_above_table", 0.2):
        others.append((words["order"], ", ".join(particulars.order_numbers)))
    dice.random.shuffle(others)
    facts = others[:1] + facts + others[1:] if dice.chance(0.2) else facts + others
    if dice.feature("total_in_letterhead", 0.2):
        facts.append((words["due"], style.money(account.asked, True)))
    return facts


def draw_facts_down(pen, dice, facts, span):
    """Each label with its value to the right. Returns their height."""
    colon, form = dice.pick("", ":"), dice.pick("apart", "aligned", "run on")
    labels = [label + (":" if form == "run on" else colon) for label, _ in facts]
    longest = max(labels, key=lambda label: width_of(label, pen.style.bold, 1)) + "  "
    size = pen.fitting([longest + value for _, value in facts], span)
    for number, (label, (_, value)) in enumerate(zip(labels, facts, strict=True)):
        place = {"down": number * pen.line, "size": size}
        if form == "run on":
            pen.write(f"{label} {value}", span, **place)
            continue
        pen.write(label, span, **place)
        values = (span[0] + width_of(longest, pen.style.bold, size), span[1])
        pen.write(value, values, "right" if form == "apart" else "left", **place)
    return len(facts) * pen.line


def draw_facts_across(pen, facts):
    """Strips of boxes, each with its label above its value."""
    across = len(facts) if len(facts) < 6 else 4
    step = (pen.right - pen.left) / across
    size = pen.fitting([text for fact in facts for text in fact], (0, step - 10))
    for first in range(0, len(facts), across):
        for number, (label, value) in enumerate(facts[first : first + across]):
            span = (pen.left + number * step, pen.right)
            pen.write(label, span, bold=True, size=min(size, 7.5))
            pen.write(value, span, down=pen.line, size=size)
        pen.y += 2.6 * pen.line
