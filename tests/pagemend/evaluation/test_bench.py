import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestration.cli import main
from pagemend.evaluation.bench import NO_OUTPUT, Result, run_cases, summarise, typesetter
from pagemend.evaluation.bench.cases import Cell, Formula, load_cases
from pagemend.evaluation.bench.grids import html_grids, pipe_grids
from pagemend.evaluation.bench.tables import check_cell
from tests.support.pdfs import page_text, write_pdf

PIPES = "| Port | Tons | Ships |\n|---|---|---|\n| Leith | 120 | 4 |\n| Wick | 35 | 9 |"
HTML = """<table><tr><th rowspan="2">Port</th><th colspan="2">Cargo</th></tr>
<tr><th>Coal</th><th>Salt</th></tr><tr><td>Leith</td><td>120</td><td>64</td></tr></table>"""


def write_set(folder, specs, name="tests"):
    write_pdf(folder / "pdfs" / "a.pdf", [1, 2])
    lines = (json.dumps({"id": f"t{at}", "pdf": "a.pdf", "page": 1} | spec) for at, spec in enumerate(specs))
    (folder / f"{name}.jsonl").write_text("\n".join(lines))
    return folder


class Fixed:
    def __init__(self, output, layer=0):
        self.text = lambda _pdf, _page: output
        self.letters_in_text_layer = lambda _pdf, _page: layer


def bench(capsys, *arguments):
    status = main(["bench", *map(str, arguments), "--json"])
    printed = capsys.readouterr()
    return status, json.loads(printed.out or "null"), printed.err


@pytest.mark.parametrize(
    ("spec", "output", "passed"),
    [
        ({"type": "present", "text": "the 'old' crane - gone"}, "So the  ‘**old**’\ncrane – gone.", True),
        ({"type": "present", "text": "café"}, "a cafe\u0301 here", True),
        ({"type": "present", "text": "the old crane"}, "The Old Crane fell", False),
        ({"type": "present", "text": "the old crane", "case_sensitive": False}, "The Old Crane fell", True),
        ({"type": "present", "text": "the old crane", "max_diffs": 2}, "see the o1d crane fall", True),
        ({"type": "present", "text": "the old crane"}, "old", False),
        ({"type": "absent", "text": "17", "last_n": 5}, "In 17 ports the cranes stand.", True),
        ({"type": "absent", "text": "17", "first_n": 5}, "In 17 ports the cranes stand.", False),
        ({"type": "absent", "text": "Page 3"}, "", False),
        ({"type": "order", "before": "coal", "after": "salt"}, "salt, coal and salt", True),
        ({"type": "order", "before": "coal", "after": "salt"}, "salt and coal", False),
        ({"type": "order", "before": "coal barge", "after": "salt", "max_diffs": 1}, "coa1 barge salt", True),
        ({"type": "table", "cell": "120", "up": "Tons", "down": "35", "right": "4"}, PIPES, True),
        ({"type": "table", "cell": "9", "top_heading": "Ships", "left_heading": "Wick"}, PIPES, True),
        ({"type": "table", "cell": "120", "left": "Wick"}, PIPES, False),
        ({"type": "table", "cell": "120", "ignore_markdown_tables": True}, PIPES, False),
        ({"type": "table", "cell": "64", "top_heading": "Cargo", "left": "120"}, HTML, True),
        ({"type": "table", "cell": "64", "top_heading": "Coal"}, HTML, False),
        ({"type": "baseline"}, "Plain words.", True),
        ({"type": "baseline"}, "", False),
        ({"type": "baseline"}, "Words " + "ab" * 31, False),
        ({"type": "baseline"}, "Words 港", False),
        ({"type": "baseline", "max_length": 3}, "", True),
        ({"type": "baseline", "max_length": 3}, "Invented", False),
    ],
)
def test_each_kind_of_test(tmp_path, spec, output, passed):
    (result,) = run_cases(load_cases(write_set(tmp_path, [spec])), Fixed(output))
    assert result.passed is passed
    assert bool(result.reason) is not passed


@pytest.mark.skipif(not typesetter.find_browser(), reason="needs Chromium")
def test_formulas_are_compared_as_drawn():
    wanted = {
        r"\frac{a+b}{c}": True,
        r"\dfrac {a + b} c": True,
        r"\frac{c}{a+b}": False,
        r"x_i^2": True,
        r"x_2^i": False,
        r"\nosuchcommand": None,
    }
    cases = [Formula(id="m", pdf="a.pdf", page=1, math=math) for math in wanted]
    results = run_cases({"math": cases}, Fixed(r"So \[ y = {a+b \over c} \], $\broken{$ and $x^{2}_{i}$."))
    assert [result.passed for result in results] == list(wanted.values())


def test_math_that_cannot_run_is_reported(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(typesetter, "find_browser", lambda: str(tmp_path / "no-browser"))
    write_set(tmp_path, [{"type": "math", "math": "x^2"}, {"type": "baseline", "max_length": 5}])
    status, score, notices = bench(capsys, tmp_path, tmp_path)
    assert (status, score["tests"], sum(score["skipped"].values())) == (0, 1, 1)
    assert "Skipped 1 test" in notices and "math tests need Chromium" in notices


def test_a_test_sees_its_own_page_without_front_matter(tmp_path, capsys):
    specs = [
        {"type": "absent", "text": "Appendix"},
        {"type": "present", "text": "Appendix", "page": "2"},
        {"type": "absent", "text": "source-pdf"},
    ]
    text = f"---\nsource-pdf: a.pdf\n---\n<!-- page 1 -->\n{page_text(1)}\n\n<!-- page 2 -->\nAppendix\n"
    (tmp_path / "a.md").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert bench(capsys, write_set(tmp_path, specs), tmp_path)[1]["categories"] == {"tests": 100}


def test_saying_little_earns_nothing(tmp_path, capsys):
    write_set(tmp_path / "set", [{"type": "absent", "text": "Page 1"}])
    _, score, notices = bench(capsys, tmp_path / "set", tmp_path, "--results", tmp_path / "results.jsonl")
    assert score["mean"] == 0
    assert "No output for 1 PDF" in notices
    assert json.loads((tmp_path / "results.jsonl").read_text())["reason"] == NO_OUTPUT
    for share, mean in ((0.3, 0), (0.7, 100)):
        (tmp_path / "a_pg1_repeat1.md").write_text(page_text(1)[: int(share * len(page_text(1)))])
        assert bench(capsys, tmp_path / "set", tmp_path)[1]["mean"] == mean


def test_baseline_is_one_more_category(tmp_path, capsys):
    write_set(tmp_path, [{"type": "present", "text": "coal"}])
    (tmp_path / "a.md").write_text("coal" + "!" * 40)
    _, score, _ = bench(capsys, tmp_path, tmp_path, "--baseline")
    assert (score["categories"], score["mean"]) == ({"tests": 100, "baseline": 0}, 50)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"type": "table", "cell": "1", "top_header": "Tons"}, "unknown field `top_header`"),
        ({"type": "presence", "text": "coal"}, "Invalid value 'presence'"),
        ({"type": "present", "text": "****"}, "only formatting"),
        ({"type": "order", "before": "ab", "after": "cd", "max_diffs": 2}, "twice as long"),
    ],
)
def test_a_wrong_test_is_named_by_its_line(tmp_path, capsys, spec, message):
    status, _, error = bench(capsys, write_set(tmp_path, [{"type": "baseline"}, spec]), tmp_path)
    assert status == 2
    assert "tests.jsonl, line 2" in error
    assert message in error


def test_results_never_replace_tests(tmp_path, capsys):
    write_set(tmp_path, [{"type": "baseline"}])
    assert bench(capsys, tmp_path, tmp_path, "--results", tmp_path / "tests.jsonl")[0] == 2
    assert load_cases(tmp_path)


def test_the_mean_weighs_categories_alike():
    outcomes = [("large", at < 200) for at in range(400)] + [("small", True)] * 4
    score = summarise([Result(name, "id", "a.pdf", 1, "present", passed) for name, passed in outcomes])
    assert score.mean == 75
    assert score.interval == pytest.approx((75 - 2.45, 75 + 2.45), abs=0.2)  # 1.96 standard errors.


PIECES = [
    "<table>",
    "</table>",
    "<tr>",
    "<thead>",
    "<td>",
    "<th colspan=2>",
    "<td rowspan=x>",
    "<td colspan=0>",
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "</td>", "</tr>", "|", "\n", "---", "7", " "]), max_size=30))
def test_broken_tables_give_rectangles(pieces):
    text = "".join(pieces)
    assert all(len({len(row) for row in grid.rows}) == 1 for grid in html_grids(text) + pipe_grids(text))
    assert check_cell(Cell(id="t", pdf="a.pdf", page=1, cell="7", top_heading="Tons"), text)
