"""The HTTP routes, one module for each noun. Importing a module declares its routes."""

from . import accounts, descriptions, pages, status, templates  # noqa: F401
