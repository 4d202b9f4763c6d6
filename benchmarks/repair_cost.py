"""The engine time of mending 2 pages of 50, beside that of MinerU on all 50.

python -m benchmarks.repair_cost FOLDER
Real pages with a good text layer, from the PDFs in FOLDER/pdfs, are bound into documents of 50. Each is
written as Nougat would write it, with a marker in the place of two pages chosen at random.
"""

import argparse
import functools
import itertools
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import mean

import pypdfium2 as pdfium

from conversion.engine import PageRef
from conversion.gather import gather
from conversion.reader import write_markdown
from repair.markers import failure_marker
from resources.documents.corpus import CorpusPass, Totals
from resources.engines import Engines
from resources.mineru import plan_mineru
from resources.mineru.engine import worker_environment
from resources.progress import Progress
from resources.settings import Settings
from resources.workers import WorkerPool

PAGES, LOST = 50, 2
DOCUMENTS, TRIALS = 2, 8
SETTINGS = Settings(workers=1)


def good_pages(folder: Path) -> Iterator[tuple[PageRef, str]]:
    for file in sorted(folder.glob("*.pdf")):
        with pdfium.PdfDocument(file) as document:
            count = len(document)
        for page in (PageRef(str(file), number) for number in range(1, count + 1) if count > 1):
            evidence = gather(page)
            if evidence.layer == "trusted" and not evidence.unread:
                yield page, write_markdown(evidence.blocks, evidence.height, keep_furniture=False).text


def bind(pages: Sequence[PageRef], target: Path) -> None:
    with pdfium.PdfDocument.new() as bound:
        for file, run in itertools.groupby(pages, key=lambda page: page.file):
            with pdfium.PdfDocument(file) as document:
                bound.import_pages(document, [page.number - 1 for page in run])
        bound.save(target)


def mineru_seconds(file: str, tier: str) -> float:
    from mineru.parser import MinerUParser

    started = time.perf_counter()
    MinerUParser(tier=tier, parse_mode="txt").parse(file)
    return time.perf_counter() - started


def mend(pdf: Path, texts: Sequence[str], chance: Random, engines: Engines) -> Totals:
    lost = chance.sample(range(1, PAGES + 1), LOST)
    written = (failure_marker(page) if page in lost else text for page, text in enumerate(texts, 1))
    pdf.with_suffix(".mmd").write_text("\n\n".join(written), encoding="utf-8")
    corpus = CorpusPass(pdf.with_suffix(".mmd"), None)
    for _ in corpus.repair(engines, Progress()):
        pass
    return corpus.totals


def main() -> None:
    from benchmarks.repair_cost import mineru_seconds  # A worker cannot find it in `__main__`.

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    pages = good_pages(parser.parse_args().folder / "pdfs")
    with Engines(SETTINGS) as engines, tempfile.TemporaryDirectory() as scratch:
        engines.open("mineru")
        plan = plan_mineru(SETTINGS)
        environment = functools.partial(worker_environment, plan)
        root = {"PYTHONPATH": str(Path(__file__).parents[1])}
        with WorkerPool(1, lambda slot: environment(slot) | root) as alone:
            for number in range(1, DOCUMENTS + 1):
                refs, texts = zip(*itertools.islice(pages, PAGES), strict=True)
                bind(refs, pdf := Path(scratch, f"{number}.pdf"))
                # The first run of each side loads its code and is not counted.
                _, whole = (
                    alone.submit(mineru_seconds, str(pdf), plan.tier, timeout=3600).result() for _ in range(2)
                )
                _, *trials = (mend(pdf, texts, Random(seed), engines) for seed in range(TRIALS + 1))
                seconds = [sum(totals.seconds.values()) for totals in trials]
                calls = mean(totals.calls[f"mineru:{plan.tier}"] for totals in trials)
                print(
                    f"document {number}: MinerU {plan.tier} on all {PAGES} pages {whole:.2f} s; "
                    f"mending {mean(totals.mended for totals in trials):g} pages with {calls:g} MinerU calls "
                    f"{mean(seconds):.2f} s, or {mean(seconds) / whole:.1%} (worst {max(seconds) / whole:.1%})"
                )


if __name__ == "__main__":
    main()
