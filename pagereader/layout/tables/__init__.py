"""Tables, found by their rules or by the alignment of their cells."""
