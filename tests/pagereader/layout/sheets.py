"""Sheets set in a typeface whose letters are half an em wide."""

import textwrap

from pagereader.layout.sheet import lay_out
from pagereader.markdown.writing import write_block
from pagereader.runs import Run, Sheet


def run(text, left, top, size=10, **style):
    return Run(text, (left, top, left + len(text) * size / 2, top + size), size, **{"font": "Serif"} | style)


def column(text, left, top, letters=44, size=10):
    return lines(textwrap.wrap(text, letters), left, top, size)


def lines(texts, left, top, size=10):
    return [run(text, left, top + 1.2 * size * row, size) for row, text in enumerate(texts)]


def cells(rows, lefts, top, pitch=16):
    return [
        run(text, left, top + pitch * number)
        for number, row in enumerate(rows)
        for text, left in zip(row, lefts, strict=True)
        if text
    ]


def laid_out(runs, **graphics):
    return lay_out(Sheet(600, 800, runs, **graphics))


def roles(runs, **graphics):
    return [
        ("title" if block.is_title else block.kind, write_block(block))
        for block in laid_out(runs, **graphics)[0]
    ]


def markdown(runs, **graphics):
    return [text for role, text in roles(runs, **graphics) if role != "furniture"]
