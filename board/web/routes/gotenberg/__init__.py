"""Gotenberg's routes, translated onto exports and onto steps on uploaded PDFs."""

from . import chromium, libreoffice, pdf_engines, pdf_stages, status  # noqa: F401  # Importing a module declares its routes.
