"""The auto profile: invoices and orders as they really arrive."""
