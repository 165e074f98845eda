"""The server: who asked for what, and what became of it."""

__version__ = "0.1.0"
