"""Finds out whether a server with some settings would work on this host, and changes nothing."""
