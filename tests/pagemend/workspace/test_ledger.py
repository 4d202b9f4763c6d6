import threading

from hypothesis import given, settings
from hypothesis import strategies as st

from pagemend.workspace import Workspace
from pagemend.workspace.ledger import one_of, parts
from pagemend.workspace.ledger.compaction import merge_writers
from pagemend.workspace.ledger.parts import Part
from pagemend.workspace.ledger.rows import AnswerRow
from pagemend.workspace.ledger.writer import Writer


def answer(number, text=""):
    return AnswerRow(batch="000001", attempt_id=str(number), answer=text)


def test_any_text_survives_the_ledger_and_its_queries(tmp_path):
    texts = [
        "it's",
        'a "b"',
        "\\",
        "nul\0",
        "\U0001f600\u2028\n",
        "'); DROP VIEW pages; --",
        "x" * (20 << 20),
    ]
    ledger = Workspace(str(tmp_path)).ledger
    with Writer(ledger, "000001") as writer:
        writer.add(*(answer(number, text) for number, text in enumerate(texts)))
    found = ledger.query(
        f"SELECT answer FROM answer_rows WHERE {one_of('answer', texts)} ORDER BY attempt_id"
    )
    assert [row["answer"] for row in found] == texts


def test_columns_of_one_name_are_all_given(tmp_path):
    ledger = Workspace(str(tmp_path)).ledger
    assert ledger.query("SELECT 1 AS a, 2 AS a, 3 AS a") == [{"a": 1, "a_1": 2, "a_2": 3}]
    assert ledger.query("-- Nothing.") == []


def test_a_reader_sees_each_row_once_while_writers_and_compactions_run(tmp_path):
    ledger = Workspace(str(tmp_path)).ledger
    durable = []

    def write(first):
        with Writer(ledger, "000001") as writer:
            for number in range(first, first + 25):
                writer.add(answer(number))
                writer.flush()
                durable.append(str(number))
                if number % 3 == 0:
                    merge_writers(ledger, "000001")

    writers = [threading.Thread(target=write, args=(first,)) for first in (0, 100)]
    for thread in writers:
        thread.start()
    while any(thread.is_alive() for thread in writers):
        expected = set(durable)
        seen = [row["attempt_id"] for row in ledger.query("SELECT attempt_id FROM answer_rows")]
        assert len(seen) == len(set(seen))
        assert expected <= set(seen)
    merge_writers(ledger, "000001")
    assert len(list(tmp_path.glob("ledger/*/*"))) == 2
    assert len(ledger.query("SELECT * FROM answer_rows")) == 50


@settings(derandomize=True)
@given(st.integers(1, 12), st.sets(st.integers(0, 11)), st.sets(st.integers(0, 11)))
def test_live_parts_cover_each_write_once_however_far_compactions_got(count, merges, deleted):
    merged = {last for last in merges if 0 < last < count}
    singles = [number for number in range(count) if number not in deleted or number > max(merged, default=-1)]
    present = [Part("t", "1", "w", 0, last) for last in merged] + [Part("t", "1", "w", n, n) for n in singles]
    live = parts.live(parts.parse(part.name for part in present))
    assert sorted(n for part in live for n in range(part.first, part.last + 1)) == list(range(count))
