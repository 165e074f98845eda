"""Who may use the server, and who is asking now."""
