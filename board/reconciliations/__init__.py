"""The month-end run, which matches a folder of invoices with orders and receipts."""
