"""Turns what is not a page yet into one: Markdown, templates, archives and other charsets.

All of this interprets users' documents, so it runs as a task in a confined child. The server knows
the module `tasks` only by its name.
"""
