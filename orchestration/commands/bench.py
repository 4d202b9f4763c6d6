"""`pagemend bench`."""

import argparse
import logging
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "set",
        type=Path,
        metavar="SET",
        help="a folder with pdfs/ and a JSONL file of tests for each category",
    )
    parser.add_argument(
        "markdown", type=Path, metavar="MARKDOWN", help="a folder of any converter's Markdown"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--results", type=Path, metavar="FILE", help="write each test's result as JSON lines")
    parser.add_argument(
        "--baseline",
        action="store_true",
        help="add a category with a baseline test for each PDF, as published olmOCR-Bench scores do",
    )


def run(arguments: argparse.Namespace) -> int:
    import msgspec

    from pagemend.evaluation.bench import NO_OUTPUT, run_set, summarise
    from pagemend.wording import counted
    from pagereader.errors import PagemendError, UsageError

    target = arguments.results and arguments.results.resolve()
    if target and arguments.set.resolve() in (target, target.parent):
        raise UsageError("--results must lie outside SET, where every JSONL file is read as tests")
    results = run_set(arguments.set, arguments.markdown, baseline=arguments.baseline)
    score = summarise(results)
    if arguments.results:
        arguments.results.write_bytes(msgspec.json.Encoder().encode_lines(results))
    notices = logging.getLogger("pagemend")
    if missing := sorted({result.pdf for result in results if result.reason == NO_OUTPUT}):
        notices.warning(
            "No output for %s, such as %s: those tests fail.", counted(len(missing), "PDF"), missing[0]
        )
    for reason, count in score.skipped.items():
        notices.warning("Skipped %s: %s.", counted(count, "test"), reason)
    if not score.tests:
        raise PagemendError("no test could run")
    if arguments.json:
        print(msgspec.json.encode(score).decode())
        return 0
    width = max(map(len, [*score.categories, "mean"]))
    for name, rate in score.categories.items():
        print(f"{name:{width}}  {rate:5.1f}")
    low, high = score.interval
    print(
        f"{'mean':{width}}  {score.mean:5.1f}  (95% interval {low} to {high}; {counted(score.tests, 'test')})"
    )
    return 0
