"""Revisions of the built-in engines, in a module that is free to import."""

READER_VERSION = 4
"""Raise it when evidence, layout or OCR changes, so that stored results of theirs are not reused."""
