"""Tells a watermark from a table's or a chart's slanted labels."""

from collections import defaultdict

from pagereader.runs import Run

LARGE = 28  # Points. No label is slanted at this size.
TILES = 3
SPREAD = 0.15  # Of the page's height. Slanted labels stand in one row; tiles stand in several.
SHORTEST = 4  # Characters.


def mark_watermarks(runs: list[Run], height: float) -> None:
    """Slanted text that is large, or that is mostly tiles which go down the page and across its text."""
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
    is_tiled = is_tiled and any(_crosses(run, runs) for run in slanted if run.text in tiles)
    for run in slanted:
        run.watermark = run.size >= LARGE or (is_tiled and run.text in tiles)


def _crosses(slanted: Run, runs: list[Run]) -> bool:
    """Only the middle of its box counts: the corners are empty, and may hold a table's other heads."""
    left, top, right, bottom = slanted.box
    across, down = (right - left) / 3, (bottom - top) / 3
    return any(
        not run.tilted
        and run.box[0] < right - across
        and run.box[2] > left + across
        and run.box[1] < bottom - down
        and run.box[3] > top + down
        for run in runs
    )
