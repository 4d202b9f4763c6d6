"""Scores of the built-in engines on each half of a test set, and what `--route auto` keeps from a VLM.

python -m benchmarks.quality SET CONVERTED
SET is in olmOCR-Bench's format. CONVERTED is a workspace, or a folder of Markdown, made with no VLM.
"""

import argparse
import hashlib
import time
from collections import Counter
from pathlib import Path

from pagemend.evaluation.bench import Result, pdfs_of, run_set
from pagemend.routing import Route, choose_route
from pagereader.evidence import PageRef
from pagereader.gather import gather
from pagereader.layout.sheet import lay_out
from pagereader.pdf import open_page
from pagereader.text_layer import read_sheet


def is_tuning(pdf: str) -> bool:
    """Rules are tuned on the files whose name has an even SHA-256."""
    return hashlib.sha256(Path(pdf).name.encode()).digest()[-1] % 2 == 0


def score(results: list[Result]) -> str:
    return f"{100 * sum(bool(result.passed) for result in results) / len(results):.1f}" if results else "-"


def reader_seconds(ref: PageRef) -> tuple[float, float]:
    with open_page(ref) as page:
        started = time.process_time()
        sheet = read_sheet(page)
        read = time.process_time()
    closed = time.process_time()
    lay_out(sheet)
    return read - started, time.process_time() - closed


def print_scores(results: list[Result], routes: dict[tuple[str, int], Route]) -> None:
    print("| Category | Tuning half | Other half | All | Pages kept from the VLM | Their score |")
    print("|---|---|---|---|---|---|")
    for category in dict.fromkeys(result.category for result in results):
        own = [result for result in results if result.category == category]
        pages = {(result.pdf, result.page) for result in own}
        kept = {page for page in pages if routes[page].target != "vlm"}
        row = [
            category,
            score([result for result in own if is_tuning(result.pdf)]),
            score([result for result in own if not is_tuning(result.pdf)]),
            score(own),
            f"{len(kept)} of {len(pages)}",
            score([result for result in own if (result.pdf, result.page) in kept]),
        ]
        print(f"| {' | '.join(row)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("converted", type=Path)
    arguments = parser.parse_args()
    published = arguments.converted / "markdown"
    results = run_set(arguments.set, published if published.is_dir() else arguments.converted)
    pages = sorted({(result.pdf, result.page) for result in results})
    refs = {(pdf, page): PageRef(str(pdfs_of(arguments.set) / pdf), page) for pdf, page in pages}
    routes = {page: choose_route(gather(ref), "auto", True, False) for page, ref in refs.items()}
    print_scores([result for result in results if result.passed is not None], routes)

    with_math = {(result.pdf, result.page) for result in results if result.type == "math"}
    kept_math = sum(routes[page].target != "vlm" for page in with_math)
    print(f"\nPages with formula tests that were kept from the VLM: {kept_math} of {len(with_math)}\n")
    reasons = Counter(route.reason.split("; ")[0] for route in routes.values() if route.target == "vlm")
    for reason, count in reasons.most_common():
        print(f"{count:4} sent because {reason}")
    if times := [reader_seconds(refs[page]) for page, route in routes.items() if route.target == "reader"]:
        reading, layout = (1000 * sum(column) / len(times) for column in zip(*times, strict=True))
        print(
            f"\nMean CPU time for a page that was kept: text layer {reading:.1f} ms, layout {layout:.1f} ms"
        )


if __name__ == "__main__":
    main()
