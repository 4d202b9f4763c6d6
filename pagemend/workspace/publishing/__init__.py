"""Turns settled pages into Markdown, Dolma records and ledger rows."""
