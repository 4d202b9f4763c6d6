"""Text recognition. This module is free to import: the models load when a page first needs them."""

MODEL = "PP-OCRv6-small"
