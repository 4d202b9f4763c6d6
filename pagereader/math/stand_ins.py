"""Layout sees a formula as a word of private characters, which no rule for text can cut or change."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from pagereader.blocks import Block, Line
from pagereader.markdown.tables import write_table
from pagereader.runs import Formula

FIRST = 0x100000
STAND_IN = re.compile("[\U00100000-\U0010fffd]")
_WORD = re.compile(rf"(\s*)({STAND_IN.pattern})\2*")


def stand_in(number: int, is_display: bool) -> str:
    return chr(FIRST + 2 * number + is_display)


def stands_for_display(text: str) -> bool:
    return bool(STAND_IN.match(text)) and ord(text[0]) % 2 == 1


def write_formulas(blocks: list[Block], formulas: Sequence[Formula]) -> None:
    """Blocks get LaTeX, and their lines and listings the printed characters."""

    def written(text: str, as_latex: bool) -> str:
        def one(found: re.Match[str]) -> str:
            if (number := (ord(found[2]) - FIRST) // 2) >= len(formulas):
                return found[0]
            formula = formulas[number]
            if not as_latex:
                return found[1] + f"{formula.text} {formula.number}".strip()
            return formula.markdown and found[1] + formula.markdown

        return _WORD.sub(one, text)

    for block in blocks if formulas else ():
        block.lines = [Line(written(line.text, False), line.box) for line in block.lines]
        if block.cells:
            block.cells = [replace(cell, text=written(cell.text, True)) for cell in block.cells]
            block.text = write_table(block.cells)[0]
        else:
            block.text = written(block.text, block.kind != "code").strip(" " * (block.kind != "code"))
