"""Runs tests on a workspace's published Markdown. A test's `pdf` is a document's `path`."""

import functools
from pathlib import Path

from pagemend.evaluation.bench import Result, run_cases
from pagemend.evaluation.bench.cases import Absent, load_cases
from pagemend.evaluation.bench.outputs import letters_in_text_layer
from pagemend.evaluation.bench.text import page_of
from pagemend.workspace.corpus import Corpus, PageHistory
from pagemend.workspace.store import Store
from pagereader.errors import UnreadableError

# Where two sources have the same path, the one whose Markdown has the plain name is meant.
_DOCUMENTS = """
    SELECT source, path, output FROM documents
    WHERE output IS NOT NULL AND path IN (SELECT unnest($1::VARCHAR[]))
    QUALIFY row_number() OVER (PARTITION BY path ORDER BY length(output), file_id) = 1
"""


class _Published:
    def __init__(self, files: Store, outputs: dict[str, str], letters: dict[tuple[str, int], int]) -> None:
        self._read = functools.lru_cache(maxsize=1)(files.read)
        self._outputs, self._letters = outputs, letters

    def text(self, pdf: str, page: int) -> str | None:
        content = self._read(f"markdown/{self._outputs[pdf]}") if pdf in self._outputs else None
        return None if content is None else page_of(content.decode(errors="replace"), page)

    def letters_in_text_layer(self, pdf: str, page: int) -> int:
        return self._letters.get((pdf, page), 0)


def run_on_corpus(tests: Path, corpus: Corpus) -> list[Result]:
    categories = load_cases(tests)
    cases = [case for each in categories.values() for case in each]
    rows = corpus.query(_DOCUMENTS, [sorted({case.pdf for case in cases})])
    sources = {row["path"]: row["source"] for row in rows}
    places = {
        (sources[case.pdf], case.pdf, case.page)
        for case in cases
        if isinstance(case, Absent) and case.pdf in sources
    }

    def count(history: PageHistory) -> tuple[tuple[str, int], int]:
        try:
            letters = corpus.call(letters_in_text_layer, history.ref) if history.ref else 0
        except UnreadableError:
            letters = 0
        return (history.path, history.page), letters

    letters = dict(corpus.for_each_page(sorted(places), count))
    return run_cases(
        categories, _Published(corpus.store, {row["path"]: row["output"] for row in rows}, letters)
    )
