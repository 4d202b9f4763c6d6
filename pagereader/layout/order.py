"""Reading order, by cutting the page along white space again and again."""

from collections.abc import Sequence
from itertools import chain, pairwise

from pagereader.blocks import Box

SLACK = 1.5  # Points by which neighbours may overlap and still be told apart.
INDENT = 25.0  # Text that starts further into the last column is a date or a label, not that column's top.
MAX_INSETS = 2
MAX_DEPTH = 40  # Real pages nest a few levels deep; the limit keeps the work on others bounded.

Span = tuple[float, float]


def reading_order(
    boxes: Sequence[Box],
    drawn: Sequence[int],
    slight: set[int],
    titles: set[int],
    prose: set[int],
    cores: Sequence[Box],
) -> list[int]:
    """Indexes of the boxes. Where white space does not decide, the order of drawing does.

    `slight` boxes, such as a form's labels, make no columns by themselves: they are read row by row.
    An inset that lies across the gutter between columns of `prose` comes after them.
    A scan has no order of drawing. There the boxes' narrower `cores` are tried for columns first.
    """

    def arrange(items: list[int], depth: int) -> list[int]:
        if len(items) == 1:
            return items
        groups = _split(items, boxes, 0)
        bands = _split(items, boxes, 1)
        if len(bands) > 1 and slight.issuperset(items):
            groups = bands
        elif len(bands) > 1 and titles.issuperset(bands[0]):
            groups = [bands[0], list(chain(*bands[1:]))]
        elif len(groups) > 1 and not (len(bands) > 1 and slight.issuperset(groups[0])):
            groups = _upper_first(groups, boxes)
        else:
            groups = _sections(bands, boxes)
        if len(groups) == 1:
            groups = _insets_last(items, boxes, prose)
        if len(groups) == 1 and cores:
            groups = _split(items, cores, 0)
        if len(groups) == 1 or depth > MAX_DEPTH:
            return sorted(items, key=drawn.__getitem__)
        return [item for group in groups for item in arrange(group, depth + 1)]

    return arrange(list(range(len(boxes))), 0) if boxes else []


def _split(items: list[int], boxes: Sequence[Box], axis: int) -> list[list[int]]:
    """Columns (axis 0) or bands (axis 1) with white space between them."""
    groups: list[list[int]] = []
    reach = float("-inf")
    for item in sorted(items, key=lambda item: boxes[item][axis]):
        if boxes[item][axis] > reach - SLACK:
            groups.append([])
        groups[-1].append(item)
        reach = max(reach, boxes[item][axis + 2])
    return groups


def _insets_last(items: list[int], boxes: Sequence[Box], prose: set[int]) -> list[list[int]]:
    columns = _cover([(boxes[item][0], boxes[item][2]) for item in items if item in prose])
    gutters = [(before[1] + after[0]) / 2 for before, after in pairwise(columns)]
    insets = [
        item
        for item in items
        if item not in prose and any(boxes[item][0] < x < boxes[item][2] for x in gutters)
    ]
    return (
        [[item for item in items if item not in insets], insets] if 0 < len(insets) <= MAX_INSETS else [items]
    )


def _upper_first(columns: list[list[int]], boxes: Sequence[Box]) -> list[list[int]]:
    """Columns as they are, unless they never stand side by side: then they are read from the top."""
    extents = [
        (min(boxes[item][1] for item in column), max(boxes[item][3] for item in column)) for column in columns
    ]
    for place in range(1, len(columns)):
        if max(bottom for _, bottom in extents[place:]) <= min(top for top, _ in extents[:place]):
            return [list(chain(*columns[place:])), list(chain(*columns[:place]))]
    return columns


def _sections(bands: list[list[int]], boxes: Sequence[Box]) -> list[list[int]]:
    """Joins bands that one gutter runs through, since their columns are read from top to bottom."""
    sections: list[tuple[list[int], list[Span]]] = []
    for band in bands:
        own = _cover([(boxes[item][0], boxes[item][2]) for item in band])
        above, covered = sections[-1] if sections else ([], [])
        if len(covered) > 1 and len(joint := _cover(covered + own)) > 1:
            sections[-1] = above + band, joint
        else:
            sections.append((band, own))
    groups = [sections[0][0]]
    for (_, covered), (section, own) in pairwise(sections):
        if _begins_columns(covered, own):
            groups[-1] = groups[-1] + section
        else:
            groups.append(section)
    return groups if len(groups) > 1 else bands


def _begins_columns(covered: list[Span], columns: list[Span]) -> bool:
    """Columns may begin with one of them alone, as beside a picture."""
    joint = _cover(covered + columns)
    return len(covered) == 1 < min(len(columns), len(joint)) and covered[0][0] < joint[-1][0] + INDENT


def _cover(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for left, right in sorted(spans):
        if merged and left <= merged[-1][1] - SLACK:
            merged[-1] = merged[-1][0], max(merged[-1][1], right)
        else:
            merged.append((left, right))
    return merged
