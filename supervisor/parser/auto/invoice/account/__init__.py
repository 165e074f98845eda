"""Proposes a running account: what each figure after the lines does, down to the amount due.

Take an invoice whose lines come to 100, followed by "Freight 10", "VAT 22" and "Total 132". Each
label allows a few meanings, and makes some likelier than others. The freight is probably a charge,
but it could be repeating a charge that was printed before. The search tries the meanings in turn,
and keeps the likeliest account in which every sum comes out right.

    needs      which figures must be explained
    meanings   what each figure may be, and how unlikely each of those is
    course     the balances and other sums that one choice of meanings gives
    search     the likeliest choice
    sections   the figures that stand among the lines
    taxes      the base of each tax where it is not printed, and the tax that the lines give
    steps      the total that is to prove the lines
    proposal   all of that as a `Bill` for the verifier

None of this is trusted. A wrong guess gives an account that the verifier rejects.
"""
