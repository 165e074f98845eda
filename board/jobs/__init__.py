"""A job's way, for both kinds: the state table, the gates, the runner, recovery and the feed."""
