"""How several nodes work together. They are servers that share one ledger and one vault.

A server on its own uses only the roster, which then lists that one server.
"""
