"""The engine time of mending 2 pages of 50, beside that of MinerU on all 50.

python -m benchmarks.repair_cost FOLDER
Real pages with a good text layer, from the PDFs in FOLDER/pdfs, are bound into documents of 50. Each is
repaired 25 times, with markers in the place of another two pages each time, so that every page is lost once.
"""

import argparse
import functools
import itertools
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean, median

import pypdfium2 as pdfium

from pagemend.converted.corpus import CorpusPass, Totals
from pagemend.engines.mineru import plan_mineru
from pagemend.engines.mineru.engine import worker_environment
from pagemend.engines.roster import Engines
from pagemend.progress import Progress
from pagemend.settings import Settings
from pagemend.workers import WorkerPool
from pagereader.evidence import PageRef
from pagereader.gather import gather
from pagereader.markdown.writing import write_markdown
from repair.markers import failure_marker

PAGES, DOCUMENTS = 50, 2
SETTINGS = Settings(workers=1)


def good_pages(folder: Path) -> Iterator[tuple[PageRef, str]]:
    for file in sorted(folder.glob("*.pdf")):
        with pdfium.PdfDocument(file) as document:
            count = len(document)
        for page in (PageRef(str(file), number) for number in range(1, count + 1) if count > 1):
            evidence = gather(page)
            if evidence.layer == "trusted" and not evidence.unread:
                yield page, write_markdown(evidence.blocks)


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


def mend(pdf: Path, texts: Sequence[str], lost: Sequence[int], engines: Engines) -> Totals:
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
        engines.runner.run(engines.started("mineru"))
        plan = plan_mineru(SETTINGS)
        environment = functools.partial(worker_environment, plan)
        root = {"PYTHONPATH": str(Path(__file__).parents[1])}
        with WorkerPool(1, lambda slot: environment(slot) | root) as alone:
            for number in range(1, DOCUMENTS + 1):
                refs, texts = zip(*itertools.islice(pages, PAGES), strict=True)
                bind(refs, pdf := Path(scratch, f"{number}.pdf"))
                parse = functools.partial(alone.submit, mineru_seconds, str(pdf), plan.tier, timeout=3600)
                pairs = [(page, page + PAGES // 2) for page in range(1, PAGES // 2 + 1)]
                if number == 1:  # Each side loads its code and starts its helpers, which is not counted.
                    parse().result()
                    mend(pdf, texts, range(1, PAGES + 1, 3), engines)
                whole = parse().result()
                report(whole, [mend(pdf, texts, lost, engines) for lost in pairs], f"mineru:{plan.tier}")


def report(whole: float, trials: Sequence[Totals], engine: str) -> None:
    calls = mean(sum(name == engine for name, _ in each.calls) for each in trials)
    shares = [sum(seconds for _, seconds in totals.calls) / whole for totals in trials]
    print(
        f"{engine} on all {PAGES} pages: {whole:.1f} s. "
        f"Mending {mean(each.mended for each in trials):g} pages "
        f"with {calls:g} calls to it: mean {mean(shares):.1%} of that, "
        f"median {median(shares):.1%}, worst {max(shares):.1%}"
    )


if __name__ == "__main__":
    main()
