"""The bench, cost and the report."""
