"""Documents that are kept, tailored and published."""
