"""Evidence made by hand, and a cascade that runs in place."""

import textwrap

from msgspec.structs import replace

from pagemend.engines.roster import engine_types, traits_of
from pagereader.blocks import Block, Line
from pagereader.evidence import Evidence
from pagereader.markdown.parsing import parse_markdown
from pagereader.markdown.writing import write_markdown
from pagereader.ocr.lines import ReadLine
from pagereader.ocr.strips import level
from repair.audit import audit
from repair.cascade import next_engine
from repair.records import Answer, Attempt
from repair.settling import settle

TITLE = "Tides of the Northern Estuary"
FIRST = (
    "The harbour board measured the tide at seven stations during the winter of 1987. "
    "Each gauge was read twice a day by a keeper who lived beside it. "
    "Storms interrupted the record on only three occasions."
)
SECOND = (
    "Silt from the upper valley has narrowed the main channel by 140 metres since the first survey. "
    "Pilots now bring heavy ships through on the flood alone. "
    "Dredging would cost more than the town collects in dues."
)
THIRD = (
    "Herons and otters returned once the tannery closed its outfall. "
    "Their numbers give the clearest sign that the water has recovered. "
    "Volunteers count them from the old bridge every spring."
)
ROWS = [
    "| Station | Depth | Range |",
    "| --- | --- | --- |",
    "| Ferry Point | 12.5 | 3.1 |",
    "| Salt Marsh | 4.75 | 2.8 |",
    "| Old Bridge | 6.25 | 1.9 |",
    "| Lantern Rock | 18.5 | 4.4 |",
]
TABLE = "\n".join(ROWS)
INVENTED = "Further research is clearly needed before anybody draws firm conclusions about these matters."
PROSE = "\n\n".join([FIRST, SECOND, THIRD])
WHOLE = "\n\n".join([f"# {TITLE}", FIRST, TABLE, SECOND, THIRD])


def _lines(text, top):
    wrapped = [line for part in text.splitlines() for line in textwrap.wrap(part, 80)]
    return [
        Line(line, (72, top + 14 * number, 72 + 5.5 * len(line), top + 14 * number + 12))
        for number, line in enumerate(wrapped)
    ]


def page(*blocks, layer="trusted", **fields):
    """Each block is a text, or a role and a text."""
    made, top = [], 100
    for block in blocks:
        role, text = ("paragraph", block) if isinstance(block, str) else block
        lines = _lines(text, top)
        [(parsed, _)] = (
            parse_markdown(text) if role in ("title", "heading", "table") else [(Block(role, text), 0)]
        )
        made.append(replace(parsed, box=(72, top, 540, lines[-1].box[3]), lines=lines))
        top = lines[-1].box[3] + 10
    return Evidence("key", 612, 792, layer, blocks=made, **fields)


def scan(text):
    return page(layer="absent", unread=[line.box for line in _lines(text, 260)])


def ocr_answer(evidence, text):
    """What the `ocr` engine gives if it reads `text`, all of it surely."""
    blocks, in_layer = page(*text.split("\n\n")).blocks, {block.text for block in evidence.blocks}
    drawn = [line for block in blocks if block.text not in in_layer for line in block.lines]
    lines = [ReadLine(level(line.box, 12), line.text, 1, True, box=line.box) for line in drawn]
    return Answer(text, blocks=blocks, lines=lines)


PROSE_PAGE = page(FIRST, SECOND, THIRD)
WHOLE_PAGE = page(
    ("furniture", "Estuary Quarterly Review, page 12"),
    ("title", f"# {TITLE}"),
    FIRST,
    ("table", TABLE),
    SECOND,
    THIRD,
)


def check(evidence, text, engine="vlm:test"):
    return audit(evidence, Answer(text), traits_of(engine))


def kinds(evidence, text, engine="vlm:test"):
    return {finding.kind for finding in check(evidence, text, engine).findings}


def attempt(evidence, engine, answer, name="0"):
    if isinstance(answer, str):
        answer = ocr_answer(evidence, answer) if engine == "ocr" and answer else Answer(answer)
    return Attempt(name, traits_of(engine), answer, audit(evidence, answer, traits_of(engine)))


def run_cascade(evidence, first, answers=None, engine="vlm:test"):
    """Gives the settled page and the engines called. `answers` lists what each engine will say."""
    reading = write_markdown(block for block in evidence.blocks if block.kind != "furniture")
    answers = {name: iter(given) for name, given in ({"reader": [reading]} | (answers or {})).items()}
    attempts = [attempt(evidence, engine, first)]
    kinds = list(engine_types())
    available = [
        traits_of(name) for name in sorted(answers, key=lambda name: kinds.index(name.partition(":")[0]))
    ]
    while wanted := next_engine(evidence, settled := settle(evidence, attempts), attempts, available):
        attempts.append(attempt(evidence, wanted.name, next(answers[wanted.name]), str(len(attempts))))
    return settled, [made.engine.name for made in attempts[1:]]
