"""The commands that look after a ledger and its vault: backup, restore, move and key rotation."""
