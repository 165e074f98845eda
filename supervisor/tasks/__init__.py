"""Tasks: functions that run in a fresh, confined child process.

Whatever interprets a user's document is a task. Tasks that need the same imports form a family,
which is one Python module. Each family has a fork server, so a child starts in milliseconds.
"""
