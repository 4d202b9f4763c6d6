"""What a PDF says about a page: glyphs, ink, trust, OCR and layout; blocks and Markdown."""
