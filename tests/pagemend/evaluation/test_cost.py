import duckdb
import pytest

from pagemend.evaluation.cost import estimate_cost


class Tables:
    def __init__(self, attempts, pages):
        self._database = duckdb.connect()
        self._database.execute(
            """CREATE TABLE attempts (key TEXT, engine TEXT, outcome TEXT, output_tokens INT, call TEXT,
                   input_tokens INT DEFAULT 1000, model TEXT DEFAULT 'm', settings TEXT DEFAULT '{}');
               CREATE TABLE pages (key TEXT, file_id INT, route TEXT, reused BOOL, repaired BOOL,
                   status TEXT DEFAULT 'verified')"""
        )
        self._database.executemany(
            "INSERT INTO attempts VALUES (?, ?, ?, ?, ?, DEFAULT, DEFAULT, DEFAULT)", attempts
        )
        self._database.executemany("INSERT INTO pages VALUES (?, ?, ?, ?, ?, DEFAULT)", pages)

    def query(self, sql, parameters=()):
        rows = self._database.sql(sql)
        return [dict(zip(rows.columns, row, strict=True)) for row in rows.fetchall()]


def test_cost_and_savings():
    hour = '{"server_seconds": 3600}'
    attempts = [
        ("a", "vlm:olmocr", "loop", 500, hour),
        ("a", "vlm:olmocr", "ok", 500, hour),
        ("b", "vlm:olmocr", "ok", 500, hour),
        ("deleted", "vlm:olmocr", "ok", 500, hour),
        ("c", "reader", "ok", 0, "{}"),
    ]
    pages = [
        ("a", 1, "vlm", False, True),
        ("b", 1, "vlm", False, False),
        ("c", 1, "reader", False, False),
        ("b", 2, "vlm", True, False),
    ]
    cost = estimate_cost(Tables(attempts, pages), dollars_per_hour=1.5)
    assert (cost.calls, cost.input_tokens, cost.output_tokens, cost.dollars) == (4, 4000, 2000, 6)
    assert cost.retry_rate == pytest.approx(1 / 3)
    assert cost.dollars_per_million == pytest.approx(1e6 * 6 / 5)
    assert {saving.name: (saving.amount, saving.dollars) for saving in cost.savings} == {
        "Routing": (1, 2),
        "Early stops": (2500, 7.5),
        "Reuse": (1, 2),
        "Page-level repair": (1, 2),
    }


def test_there_is_no_estimate_without_a_vlm():
    tables = Tables([("a", "reader", "ok", 0, "{}")], [("a", 1, "reader", False, False)])
    assert estimate_cost(tables, dollars_per_hour=1) is None
