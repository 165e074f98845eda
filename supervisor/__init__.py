"""All that starts, confines or runs inside a child process."""
