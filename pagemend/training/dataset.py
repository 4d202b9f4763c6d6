"""Builds a training set from the pages that a VLM answered and the audit passed."""

import functools
import hashlib
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import msgspec

from pagemend.evaluation.bench.text import page_of
from pagemend.filters import Filters, rejection
from pagemend.results import Place
from pagemend.training import examples
from pagemend.training.options import Selection
from pagemend.training.shards import (
    DESCRIPTION,
    SHARD_ROWS,
    TRAIN,
    VALIDATION,
    Example,
    encode_shard,
    shard_name,
)
from pagemend.workspace.corpus import Corpus, PageHistory
from pagemend.workspace.fetching import sha256_of
from pagemend.workspace.ledger.rows import BY_A_VLM
from pagemend.workspace.own_files import OwnFiles, rewriting
from pagemend.workspace.store import Store
from pagereader.errors import PagemendError, UnreadableError, UsageError
from pagereader.evidence import PageRef

# Draws come from hashes of content, so a document keeps its pages and its split as the corpus grows.
# Equal pages are taken once, or one could stand in both splits.
_CHOSEN = f"""
    WITH good AS (
        SELECT p.source, p.path, page, repaired, engine, key, sha256, output, file_id
        FROM pages p JOIN documents d USING (file_id)
        WHERE {BY_A_VLM} AND p.status IN ('verified', 'unverified')
        QUALIFY row_number() OVER (PARTITION BY key ORDER BY file_id, page) = 1
    ), chosen AS (
        SELECT *, (md5_number(concat($1, sha256)) % 1000000) / 1e6 AS draw FROM good
        QUALIFY row_number() OVER (
            PARTITION BY file_id ORDER BY $2 AND repaired DESC, md5(concat($1, sha256, page))
        ) <= $3
    )
    SELECT * FROM chosen ORDER BY file_id, page
"""
_EXCLUDED = """
    SELECT file_id FROM documents WHERE sha256 IN (SELECT unnest($1::VARCHAR[]))
    UNION SELECT file_id FROM pages WHERE key IN (SELECT unnest($2::VARCHAR[]))
    UNION SELECT file_id FROM pages JOIN alias_rows ON name = key
    WHERE alias IN (SELECT unnest($2::VARCHAR[]))
"""


class Description(msgspec.Struct):
    selection: dict[str, Any]
    pages: dict[str, int]
    left_out: dict[str, int]
    """Pages that were drawn and then dropped, by reason."""
    shards: dict[str, list[str]]
    digest: str


def build_dataset(corpus: Corpus, target: Store, prefix: str, selection: Selection) -> Description:
    filters = Filters(
        tuple(selection.languages), selection.drop_spam, selection.drop_forms, selection.min_characters
    )
    drawn = corpus.query(_CHOSEN, [selection.seed, selection.favour_repaired, selection.pages_per_document])
    if not drawn:
        raise UsageError("no page was answered by a VLM and passed. Convert with --server and --route vlm.")
    excluded = _excluded_files(corpus, selection.exclude)
    rows = {(row["source"], row["path"], row["page"]): row for row in drawn if row["file_id"] not in excluded}
    left_out = Counter({"in an excluded set": len(drawn) - len(rows)})
    make = _ExampleMaker(rows, filters, corpus)
    made = _counting_reasons(corpus.for_each_page(list(rows), make), left_out)
    first = list(itertools.islice(made, SHARD_ROWS))
    if not first:
        reasons = ", ".join(f"{count} ({reason})" for reason, count in (+left_out).items())
        raise PagemendError(f"no page is left to train on. Left out: {reasons}")
    draws = {row["sha256"]: row["draw"] for row in rows.values()}
    if len(first) < SHARD_ROWS:  # In a small set, the filters could take away a whole split.
        draws = {example.sha256: draws[example.sha256] for example in first}
    held_out = _held_out(draws, selection.held_out)
    most_shards = len(rows) // SHARD_ROWS + 1
    names = [shard_name(split, number) for split in (TRAIN, VALIDATION) for number in range(most_shards)]
    with rewriting(target, prefix, [*names, DESCRIPTION]) as folder:
        shards = _ShardWriter(folder)
        for example in itertools.chain(first, made):
            shards.add(VALIDATION if example.sha256 in held_out else TRAIN, example)
        shards.flush(TRAIN, VALIDATION)
        description = Description(
            selection._asdict(), shards.pages, dict(+left_out), shards.names, shards.digest.hexdigest()
        )
        folder.write(DESCRIPTION, msgspec.json.format(msgspec.json.encode(description)))
    return description


def _counting_reasons(results: Iterable[Example | str], left_out: Counter[str]) -> Iterator[Example]:
    for result in results:
        if isinstance(result, str):
            left_out[result] += 1
        else:
            yield result


def _held_out(draws: dict[str, float], share: float) -> set[str]:
    """Of two or more documents, each split gets at least one."""
    count = min(len(draws) - 1, max(share > 0, sum(draw < share for draw in draws.values())))
    return set(sorted(draws, key=draws.__getitem__)[:count])


def _excluded_files(corpus: Corpus, folders: Iterable[str]) -> set[int]:
    """A bench often holds one page cut from a document, so pages are matched as well as files."""
    files = []
    for folder in folders:
        if not (found := [file for file in Path(folder).rglob("*") if file.suffix.lower() == ".pdf"]):
            raise UsageError(f"there are no PDFs to exclude under {folder}")
        files += found

    def identify(file: Path) -> tuple[str, list[str | None]]:
        try:
            pages = range(1, corpus.call(examples.count_pages, str(file)) + 1)
            keys = [corpus.call(examples.page_key, PageRef(str(file), page)) for page in pages]
        except UnreadableError as error:
            raise UsageError(f"{file} cannot be read, so its pages cannot be excluded: {error}") from error
        return sha256_of(file), keys

    with ThreadPoolExecutor(corpus.workers) as threads:
        known = list(threads.map(identify, files))
    parameters = [[sha256 for sha256, _ in known], [key for _, keys in known for key in keys if key]]
    return {row["file_id"] for row in corpus.query(_EXCLUDED, parameters)} if known else set()


class _ExampleMaker:
    """Gives a page's example, or the reason why it is left out."""

    def __init__(self, rows: dict[Place, dict[str, Any]], filters: Filters, corpus: Corpus) -> None:
        self._rows, self._filters, self._call, self._store = rows, filters, corpus.call, corpus.store
        self._rejection = functools.lru_cache(maxsize=4 * corpus.workers)(self._judge)

    def __call__(self, history: PageHistory) -> Example | str:
        row, settled = self._rows[history.source, history.path, history.page], history.settled
        if history.ref is None or settled is None:
            return "source file changed or out of reach"
        taught = next(attempt.answer for attempt in history.attempts if attempt.id == settled.attempt_id)
        answer = examples.write_answer(settled.text, taught.fields)
        try:
            if reason := self._rejection(row["output"], msgspec.structs.replace(history.ref, number=1)):
                return reason.partition(":")[0]
            rotation = int(taught.call.get("rotation", 0))
            image, prompt = self._call(examples.pose_question, history.ref, rotation, answer)
        except UnreadableError:
            return "page cannot be drawn"
        return Example(
            history.path, history.page, image, prompt, answer, row["sha256"], row["engine"], row["repaired"]
        )

    def _judge(self, output: str, first_page: PageRef) -> str | None:
        if not self._filters:
            return None
        if (markdown := self._store.read(f"markdown/{output}")) is None:
            return "Markdown is missing"
        return self._call(
            rejection, self._filters, page_of(markdown.decode(errors="replace"), None), first_page
        )


class _ShardWriter:
    def __init__(self, folder: OwnFiles) -> None:
        self._folder = folder
        self._waiting: dict[str, list[Example]] = {TRAIN: [], VALIDATION: []}
        self.pages = {TRAIN: 0, VALIDATION: 0}
        self.names: dict[str, list[str]] = {TRAIN: [], VALIDATION: []}
        self.digest = hashlib.sha256()

    def add(self, split: str, example: Example) -> None:
        self._waiting[split].append(example)
        self.pages[split] += 1
        if len(self._waiting[split]) == SHARD_ROWS:
            self.flush(split)

    def flush(self, *splits: str) -> None:
        for split in filter(self._waiting.get, splits):
            if not self._folder.written:  # A killed run must not leave a mix of two sets that looks whole.
                self._folder.delete(DESCRIPTION)
            name, content = shard_name(split, len(self.names[split])), encode_shard(self._waiting[split])
            self._folder.write(name, content)
            self.digest.update(content)
            self.names[split].append(name)
            self._waiting[split].clear()
