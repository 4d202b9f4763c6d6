"""A static report. It loads nothing and runs no document's code, so it is safe to open and works offline."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from pagemend.evaluation.cost import estimate_cost
from pagemend.evaluation.report.choosing import choose_pages
from pagemend.evaluation.report.detail import Detail, describe, read_published
from pagemend.evaluation.report.listing import LISTS, ListedPage, read_documents, read_list, read_states
from pagemend.evaluation.report.overview import read_overview
from pagemend.evaluation.report.templating import Templates
from pagemend.workspace.corpus import Corpus, PageHistory
from pagemend.workspace.own_files import rewriting

FOLDER = "report/"
INDEX, DOCUMENTS = "index.html", "documents.html"
SHEET_ROWS = 500


class Written(NamedTuple):
    pages: int
    drawn: int


def write_report(
    corpus: Corpus, images: int, paths: Sequence[str] = (), from_page: int | None = None
) -> Written:
    """Draws up to `images` pages: first those of the documents that match `paths`, from `from_page` on."""
    workspace = corpus.workspace
    ledger, overview = workspace.ledger, read_overview(workspace)
    chosen = choose_pages(ledger, images, paths, from_page)
    lists = {name: read_list(ledger, name, chosen) if overview.counts[name] else [] for name in LISTS}
    links = {(entry.file_id, entry.page): entry.file for entry in chosen}
    sheets = {
        name: _sheets(name, entries, {file_id for file_id, _ in links}) for name, entries in lists.items()
    }
    templates = Templates(workspace, overview.root, counts=overview.counts, links=links)

    by_place = {entry.place: entry for entry in sorted(chosen, key=lambda entry: (entry.file_id, entry.page))}
    published, states = read_published(ledger, chosen), read_states(ledger, chosen)
    following = _following(chosen)

    def illustrate(history: PageHistory) -> tuple[ListedPage, Detail, bytes]:
        entry = by_place[history.source, history.path, history.page]
        detail = describe(history, published.get((entry.file_id, entry.page), []), corpus)
        around = {"states": states[entry.file_id], "following": following.get(entry.place)}
        return entry, detail, templates.fill("page.html", entry=entry, detail=detail, **around)

    names = [INDEX, DOCUMENTS, *itertools.chain(*sheets.values()), *links.values()]
    with rewriting(corpus.store, FOLDER, names) as folder:
        examples: dict[str, str] = {}
        for entry, detail, content in corpus.for_each_page(list(by_place), illustrate):
            folder.write(entry.file, content)
            examples |= {fault.finding.kind: entry.file for fault in detail.faults}
        for name, own in sheets.items():
            for file in own:
                folder.write(file, templates.fill("list.html", name=name, sheets=own, file=file))
        documents = read_documents(ledger, overview.root, chosen)
        folder.write(DOCUMENTS, templates.fill(DOCUMENTS, documents=documents, summary=overview.summary))
        cost = estimate_cost(ledger, workspace.settings.gpu_dollars_per_hour)
        index = templates.fill(INDEX, **overview._asdict(), lists=lists, examples=examples, cost=cost)
        folder.write(INDEX, index)
    return Written(sum(overview.summary.pages.values()), len(chosen))


def _sheets(name: str, entries: list[ListedPage], drawn_files: set[int]) -> dict[str, list[ListedPage]]:
    """An empty list has a sheet too, so that every tile leads somewhere."""
    by_path = sorted(entries, key=lambda entry: (entry.file_id not in drawn_files, entry.place))
    starts = range(0, len(entries) or 1, SHEET_ROWS)
    return {
        f"lists/{name}-{n}.html": by_path[start : start + SHEET_ROWS] for n, start in enumerate(starts, 1)
    }


def _following(chosen: list[ListedPage]) -> dict[tuple[str, str, int], ListedPage]:
    """For each drawn page, the next one in the same state."""
    ordered = sorted(chosen, key=lambda entry: (entry.state, entry.place))
    return {one.place: other for one, other in itertools.pairwise(ordered) if one.state == other.state}
