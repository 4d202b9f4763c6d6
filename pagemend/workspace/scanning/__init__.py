"""Finds what changed in the sources and cuts it into batches."""
