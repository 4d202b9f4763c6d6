"""Rules as whole lines, however many strokes drew them."""

from pagereader.blocks import Box

SNAP = 2.0  # Points. A double rule is one border.
JOIN = 3.0  # Strokes of one rule stop this short of each other at crossings.
MAX_RULES = 400  # In one direction. More are a chart's hatching or a map.


def whole_rules(strokes: list[Box]) -> tuple[list[Box], list[Box]]:
    """The horizontal and the vertical rules, each with no thickness."""
    level, upright = [], []
    for left, top, right, bottom in strokes:
        if right - left >= bottom - top:
            level.append(((top + bottom) / 2, left, right))
        else:
            upright.append(((left + right) / 2, top, bottom))
    return (
        [(start, at, end, at) for at, start, end in _join(level)],
        [(at, start, at, end) for at, start, end in _join(upright)],
    )


def _join(strokes: list[tuple[float, float, float]]) -> list[tuple[float, float, float]]:
    snapped, anchor = [], float("-inf")
    for at, start, end in sorted(strokes):
        if at - anchor > SNAP:
            anchor = at
        snapped.append((anchor, start, end))
    rules: list[tuple[float, float, float]] = []
    for at, start, end in sorted(snapped):
        if rules and rules[-1][0] == at and start <= rules[-1][2] + JOIN:
            rules[-1] = at, rules[-1][1], max(rules[-1][2], end)
        else:
            rules.append((at, start, end))
    return (
        rules
        if len(rules) <= MAX_RULES
        else sorted(sorted(rules, key=lambda rule: rule[1] - rule[2])[:MAX_RULES])
    )
