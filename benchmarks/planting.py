"""Plants one fault of a kind in a page of Markdown. A planter sees only the text, never the PDF."""

import re
from collections.abc import Callable
from random import Random

from pagereader.markdown.extents import overlaps
from pagereader.markdown.parsing import find_images

Planter = Callable[[str, Random], str | None]
"""Gives None where the page has nothing to plant the fault in."""

INVENTED = (
    "These findings suggest that further research is needed to understand the long-term implications.",
    "The committee reviewed all submissions and agreed to postpone its decision until the next meeting.",
    "It is important to note that the results may vary depending on the specific conditions and the methods "
    "used. Careful attention should therefore be paid to each of the factors described above.",
)
ITEMS = (
    "Ensure regular maintenance checks",
    "Additional supporting documents",
    "Contact your local supplier",
)
REFUSALS = (
    "I'm sorry, but I can't assist with that request.",
    "I am unable to transcribe the text in this image.",
    "Unfortunately, I cannot read this page because it is too blurry.",
)
SUMMARIES = (
    "The document is a technical report that discusses several methods and their results.",
    "This page contains a detailed description of the topic, followed by some examples.",
    "An overview of the main ideas is given, together with supporting figures and references.",
)
PROMPTS = (
    "Just return the plain text representation of this document as if you were reading it naturally.",
    "RAW_TEXT_START\nPage dimensions: 612.0x792.0",
    "You are a helpful assistant. Transcribe everything you see and keep the original reading order.",
)
_CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопярстувшжыз")
_SENTENCE = re.compile(r"(?:(?<=[.?!] )|(?<=\n)|\A)[A-Z][a-z]*(?: [A-Za-z,’'-]+){7,}\.(?=\s|\Z)")
_NUMBER = re.compile(r"(?<![\w.,^_{\\])\d[\d.,]*\d(?![\w}])")
_FORMULA = re.compile(r"\$\$[^$]+\$\$|\$[^$\s][^$\n]*\\[a-z][^$\n]*\$|\\\(.+?\\\)|\\\[.+?\\\]", re.DOTALL)
_ROW = re.compile(r"(?<=\|\n)\|(?=[^\n]*\w)[^\n]*\|\n|<tr>(?:(?!</tr>).)*<td.*?</tr>", re.DOTALL)
_CELL = re.compile(r"(?<=\|)[^|\n]*\w\w[^|\n]*(?=\|)|(?<=<td>)[^<]*\w\w[^<]*(?=</td>)")
_PARAGRAPH = re.compile(r"(?:\A|(?<=\n\n))[A-Z](?:[^\n|$\\ ]* ){12}[^\n]*(?=\n\n|\Z)")
_HEADING = re.compile(r"(?:\A|(?<=\n\n))(?:#+ |[\d.]+ )?[A-Z][A-Za-z -]{5,60}(?=\n\n)")

_ITEM = re.compile(r"^[-*•] [^\n]+", re.MULTILINE)


def _at(pattern: re.Pattern[str], change: Callable[[str, Random], str]) -> Planter:
    """Changes one random match."""

    def plant(text: str, chance: Random) -> str | None:
        links = find_images(text)  # Their text is the model's, not the page's.
        matches = [match for match in pattern.finditer(text) if not overlaps(links, match.span())]
        if not matches:
            return None
        match = chance.choice(matches)
        return text[: match.start()] + change(match[0], chance) + text[match.end() :]

    return plant


def _other_digit(number: str, chance: Random) -> str:
    at = chance.choice([at for at, char in enumerate(number) if char.isdigit()])
    return number[:at] + chance.choice("123456789".replace(number[at], "")) + number[at + 1 :]


def _unbalance(formula: str, chance: Random) -> str:
    if "}" in formula.replace("\\}", "") and chance.random() < 0.5:
        return re.sub(r"(?<!\\)\}", "", formula, count=1)
    return formula[: -1 if formula[0] == "$" != formula[1] else -2]


def _unclosed_table(text: str, _: Random) -> str | None:
    if "</table>" in text:
        return text.replace("</table>", "", 1)
    table = re.search(r"(?:^\|.*\|\n?){3,}", text, re.MULTILINE)
    if not table:
        return None
    header, _dashes, *rows = table[0].splitlines()
    cells = ("<tr><td>" + row[1:-1].replace("|", "</td><td>") + "</td></tr>" for row in (header, *rows))
    return text.replace(table[0], "<table>" + "".join(cells) + "\n")


def _truncate(text: str, chance: Random) -> str | None:
    return text[: int(len(text) * chance.uniform(0.3, 0.9))] if len(text) > 300 else None


def _loop(sentence: str, chance: Random) -> str:
    tail = " ".join(sentence.split()[-chance.randint(1, 8) :])
    return sentence + f" {tail}" * chance.randint(15, 60)


def _lost_cell(text: str, chance: Random) -> str | None:
    return _at(_ROW, lambda row, _: _at(_CELL, lambda *_: " ")(row, chance) or row)(text, chance)


PLANTERS: dict[str, tuple[Planter, tuple[str, ...]]] = {
    "omitted paragraph": (_at(_PARAGRAPH, lambda *_: ""), ("omission", "truncation", "empty")),
    "omitted sentence": (_at(_SENTENCE, lambda *_: ""), ("omission", "truncation", "empty", "table")),
    "omitted title": (_at(_HEADING, lambda *_: ""), ("omission",)),
    "invented passage": (
        _at(_SENTENCE, lambda text, chance: text + chance.choice((" ", "\n\n")) + chance.choice(INVENTED)),
        ("invention",),
    ),
    "invented list item": (
        _at(_ITEM, lambda item, chance: f"{item}\n{item[0]} {chance.choice(ITEMS)}"),
        ("invention",),
    ),
    "loop": (_at(_SENTENCE, _loop), ("loop",)),
    "numbered loop": (
        _at(_SENTENCE, lambda text, _: text + "".join(f"\n[{number}] {text}" for number in range(1, 20))),
        ("loop",),
    ),
    "sentence twice": (_at(_SENTENCE, lambda text, _: f"{text} {text}"), ("duplicate",)),
    "truncation": (_truncate, ("truncation", "omission", "table")),
    "changed number": (_at(_NUMBER, _other_digit), ("changed_number", "table")),
    "lost row": (_at(_ROW, lambda *_: ""), ("table", "omission", "truncation")),
    "lost cell": (_lost_cell, ("table", "omission", "truncation")),
    "unbalanced LaTeX": (_at(_FORMULA, _unbalance), ("unbalanced",)),
    "unbalanced HTML": (_unclosed_table, ("unbalanced",)),
    "refusal": (lambda _, chance: chance.choice(REFUSALS), ("refusal",)),
    "summary": (lambda _, chance: chance.choice(SUMMARIES), ("summary", "invention")),
    "leaked prompt": (
        lambda text, chance: f"{chance.choice(PROMPTS)}\n\n{text}",
        ("leaked_prompt", "invention"),
    ),
    "wrong script": (_at(_PARAGRAPH, lambda text, _: text.lower().translate(_CYRILLIC)), ("wrong_script",)),
}
"""For each fault, its planter and the kinds of finding that count as finding it."""
