"""Comparing an invoice with an order."""
