"""Exporting HTML to PDF."""
