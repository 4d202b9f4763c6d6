"""What to ask a vision-language model about a page, and how to read its answer."""
