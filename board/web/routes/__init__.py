"""HTTP routes, by noun. Each goes in the same order: who, whose, is it valid, and then the call."""
