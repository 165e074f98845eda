"""The month-end run: many documents, decided together against orders, receipts and a register.

It has two stages. First each file is read in a child of its own, which gives a small record of
what the file says. Then one child takes all those records and the user's sheets, and decides.
"""
