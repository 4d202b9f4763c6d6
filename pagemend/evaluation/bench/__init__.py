"""Scores Markdown on tests in the format of Ai2's olmOCR-Bench."""

import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from pagemend.evaluation.bench import checks
from pagemend.evaluation.bench.cases import (
    Absent,
    AnyCase,
    Baseline,
    Cell,
    Formula,
    Order,
    Present,
    load_cases,
)
from pagemend.evaluation.bench.formulas import check_formula
from pagemend.evaluation.bench.outputs import FolderOutputs, Outputs
from pagemend.evaluation.bench.scores import Result, Score, summarise
from pagemend.evaluation.bench.tables import check_cell
from pagemend.evaluation.bench.typesetter import CannotTypesetError, Typesetter

__all__ = ["NO_OUTPUT", "Result", "Score", "pdfs_of", "run_cases", "run_set", "summarise"]

NO_OUTPUT = "there is no output for this page"


def pdfs_of(tests: Path) -> Path:
    return (tests.parent if tests.is_file() else tests) / "pdfs"


def run_set(
    tests: Path, markdown: Path, keep: Callable[[str], bool] = lambda _pdf: True, baseline: bool = False
) -> list[Result]:
    """A result for each test whose `pdf` is kept. `baseline` adds a category with a test for each PDF."""
    categories = {
        name: [case for case in cases if keep(case.pdf)] for name, cases in load_cases(tests).items()
    }
    if baseline:
        everything = [case for cases in categories.values() for case in cases]
        uncovered = {case.pdf for case in everything} - {c.pdf for c in everything if isinstance(c, Baseline)}
        added = [Baseline(id=f"{pdf}_baseline", pdf=pdf, page=1) for pdf in sorted(uncovered)]
        categories.setdefault("baseline", []).extend(added)
    return run_cases(categories, FolderOutputs(markdown, pdfs_of(tests)))


def run_cases(categories: Mapping[str, Sequence[AnyCase]], outputs: Outputs) -> list[Result]:
    read = functools.lru_cache(maxsize=64)(outputs.text)
    count = functools.cache(outputs.letters_in_text_layer)
    results = []
    with Typesetter() as typesetter:
        for category, cases in categories.items():
            for case in cases:
                result = Result(category, case.id, case.pdf, case.page, case.type, None)
                output = read(case.pdf, case.page)
                try:
                    fault = _check(case, output or "", count, typesetter)
                except CannotTypesetError as error:
                    result.reason = str(error)
                else:
                    result.passed = fault is None
                    result.reason = NO_OUTPUT if fault and output is None else fault or ""
                results.append(result)
    return results


def _check(
    case: AnyCase, output: str, count_layer: Callable[[str, int], int], typesetter: Typesetter
) -> str | None:
    match case:
        case Present():
            return checks.check_present(case, output)
        case Absent():
            return checks.check_absent(case, output, count_layer(case.pdf, case.page))
        case Order():
            return checks.check_order(case, output)
        case Cell():
            return check_cell(case, output)
        case Formula():
            return check_formula(case, output, typesetter)
        case Baseline():
            return checks.check_baseline(case, output)
