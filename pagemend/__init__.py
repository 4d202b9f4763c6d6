"""PDFs in; audited, mended Markdown out."""
