"""A static report. It holds no script and loads nothing, so it is safe to open and works offline."""

import base64
import fnmatch
import hashlib
import itertools
import logging
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from pagemend.evaluation.cost import PAPER_DOLLARS_PER_MILLION, estimate_cost
from pagemend.evaluation.own_files import rewriting
from pagemend.evaluation.report.detail import describe
from pagemend.evaluation.report.markup import MOST_CHARACTERS
from pagemend.evaluation.report.overview import STATUSES, Trouble, read_overview
from pagemend.workspace.corpus import Corpus, PageHistory

FOLDER = "report/"
INDEX = "index.html"
INDEX_ROWS = 40
SHEET_ROWS = 500


class Options(NamedTuple):
    workspace: str
    dollars_per_hour: float
    images: int
    """How many pages get a view with their picture and text."""
    paths: Sequence[str] = ()
    """Patterns for the documents whose pages get it first."""


class Written(NamedTuple):
    listed: int
    illustrated: int


def write_report(corpus: Corpus, options: Options) -> Written:
    overview = read_overview(corpus)
    trouble = overview.trouble
    chosen = _choose(trouble, options)
    sheets = {
        f"lists/{start // SHEET_ROWS + 1}.html": trouble[start : start + SHEET_ROWS]
        for start in range(0, len(trouble) if len(trouble) > INDEX_ROWS else 0, SHEET_ROWS)
    }
    by_place = {page.place: page for page in sorted(chosen, key=lambda page: (page.file_id, page.page))}
    templates = _templates(options)

    def fill(template: str, **values: Any) -> bytes:
        return templates.get_template(template).render(values).encode(errors="replace")

    def illustrate(history: PageHistory) -> tuple[Trouble, bytes]:
        page = by_place[history.source, history.path, history.page]
        return page, fill("page.html", row=page, detail=describe(history, corpus))

    with rewriting(corpus.store, FOLDER, [INDEX, *sheets, *(page.file for page in chosen)]) as folder:
        links = {}
        for page, content in corpus.for_each_page(list(by_place), illustrate):
            folder.write(page.file, content)
            links[page.place] = page.file
        for name, rows in sheets.items():
            folder.write(name, fill("list.html", rows=rows, links=links))
        examples = {
            kind: page.file for page in reversed(chosen) if page.place in links for kind in page.kinds
        }
        rows = (chosen or trouble)[:INDEX_ROWS] if sheets else trouble
        cost = estimate_cost(corpus, options.dollars_per_hour)
        values = {"rows": rows, "links": links, "sheets": sheets, "examples": examples, "cost": cost}
        folder.write(INDEX, fill("index.html", **overview._asdict(), **values))
    return Written(len(trouble), len(links))


def _choose(trouble: Sequence[Trouble], options: Options) -> list[Trouble]:
    """Those asked for; then the newest, failed and repaired in turn so that neither crowds the other out."""
    newest = sorted(trouble, key=lambda page: (-page.file_id, page.page))
    asked = [page for page in newest if any(_matches(page.path, pattern) for pattern in options.paths)]
    if options.paths and not asked:
        logging.getLogger("pagemend").warning("No failed or repaired page has such a path.")
    failed = (page for page in newest if page.status == "failed")
    repaired = (page for page in newest if page.status != "failed")
    in_turn = filter(None, itertools.chain.from_iterable(itertools.zip_longest(failed, repaired)))
    unique = {page.place: page for page in itertools.chain(asked, in_turn)}
    return list(unique.values())[: options.images]


def _matches(path: str, pattern: str) -> bool:
    return path == pattern or fnmatch.fnmatchcase(path, pattern)


def _dollars(amount: float) -> str:
    if 0 < amount < 0.01:
        return "< $0.01"
    return f"${amount:,.2f}" if amount < 100 else f"${amount:,.0f}"


def _templates(options: Options) -> jinja2.Environment:
    loader = jinja2.PackageLoader(__name__)
    templates = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    style = loader.get_source(templates, "style.css")[0]
    templates.filters |= {"n": "{:,}".format, "dollars": _dollars}
    templates.globals |= {
        "style": Markup(style),
        "style_hash": base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        "options": options,
        "now": datetime.now(UTC),
        "statuses": STATUSES,
        "most_characters": MOST_CHARACTERS,
        "paper_dollars": PAPER_DOLLARS_PER_MILLION,
    }
    return templates
