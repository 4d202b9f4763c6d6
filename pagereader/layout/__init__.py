"""Lays a page out. The way in is `sheet.lay_out`; importing the package alone costs nothing."""
