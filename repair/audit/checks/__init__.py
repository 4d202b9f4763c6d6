"""One check to a module. Each takes a `Comparison` and yields the faults that it finds."""
