"""`make demo`: a small corpus of our own making, converted, audited and mended."""
