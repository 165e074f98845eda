"""Printing one page in a warm, supervised Chromium."""
