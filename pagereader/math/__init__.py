"""Formulas: one tree, read from a page's glyphs or from any engine's LaTeX, and written as LaTeX."""
