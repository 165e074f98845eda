"""A storm of jobs and faults against a real server, and the checks of what it leaves."""
