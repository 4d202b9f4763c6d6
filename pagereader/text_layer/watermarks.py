"""Tells a watermark from a table's or a chart's slanted labels."""

from collections import defaultdict

from pagereader.runs import Run

LARGE = 28  # Points. No label is slanted at this size.
TILES = 3
SPREAD = 0.15  # Of the page's height. Slanted labels stand in one row; tiles stand in several.
SHORTEST = 4  # Characters.


def mark_watermarks(runs: list[Run], height: float) -> None:
    """Slanted text that is large, or that is repeated down the page as most of the slanted text is."""
    slanted = [run for run in runs if run.tilted]
    if len(slanted) == len(runs):
        return
    tops = defaultdict(list)
    for run in slanted:
        tops[run.text].append(run.box[1])
    tiled = [
        text
        for text, own in tops.items()
        if len(own) >= TILES and len(text) >= SHORTEST and max(own) - min(own) > SPREAD * height
    ]
    # The page's edge cuts some tiles short.
    tiles = {text for text in tops if any(text in whole for whole in tiled)} if len(tiled) <= TILES else set()
    is_tiled = 2 * sum(len(tops[text]) for text in tiles) > len(slanted)
    for run in slanted:
        run.watermark = run.size >= LARGE or (is_tiled and run.text in tiles)
