"""Underscores that are drawn as strokes, as TeX's text fonts have none."""

import numpy as np
from msgspec.structs import replace

from pagereader.blocks import Box
from pagereader.runs import Run

MAX_BARS = 200
WIDEST = 12  # Points.
# In ems.
LONGEST = 0.7
BASELINE = (0.05, 0.32)  # Above the foot of the run's box.


def write_underscores(runs: list[Run], bars: list[Box]) -> None:
    """A stroke on the baseline that fills a gap between two letters, and underlines neither."""
    short = [bar for bar in bars if bar[2] - bar[0] < WIDEST][:MAX_BARS]
    if not short:
        return
    spaced = [run for run in runs if run.spaces and not run.angle]
    foot, size = np.array([run.box[3] for run in spaced]), np.array([run.size for run in spaced])
    left, top, right, bottom = np.array(short).T[:, :, None]
    rise = foot - (top + bottom) / 2
    fits = (BASELINE[0] * size < rise) & (rise < BASELINE[1] * size) & (right - left < LONGEST * size)
    for bar, place in np.argwhere(fits).tolist():
        run = spaced[place]
        _fill_space(run, short[bar][0] - run.box[0], short[bar][2] - run.box[0])


def _fill_space(run: Run, left: float, right: float) -> None:
    places = [at for at, character in enumerate(run.text) if character == " "]
    if len(run.spaces) != 2 * len(places):
        return
    for number, at in enumerate(places):
        start, end = run.spaces[2 * number : 2 * number + 2]
        if max(abs(start - left), abs(end - right)) < run.size / 5:
            run.text = f"{run.text[:at]}_{run.text[at + 1 :]}"
            run.spaces = run.spaces[: 2 * number] + run.spaces[2 * number + 2 :]
            run.marks = tuple(
                replace(mark, text=run.text[mark.start : mark.start + len(mark.text)])
                if mark.start < at < mark.start + len(mark.text)
                else mark
                for mark in run.marks
            )
            return
