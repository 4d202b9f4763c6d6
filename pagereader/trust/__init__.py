"""Whether a page's text layer says what is drawn."""
