"""Markdown: written from blocks in `writing`, and parsed into blocks in `parsing`."""
