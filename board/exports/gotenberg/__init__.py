"""Gotenberg's forms as export options and `finish` steps.

What would change the PDF is honoured, or refused by name. Where Gotenberg refuses a form too, the
text of the refusal is Gotenberg's, since its clients may compare it.
"""
