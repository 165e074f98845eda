"""The comparison of an invoice with an order, and the confined child that runs it."""
