from pagereader.markdown.writing import write_block
from pagereader.runs import Run
from tests.pagereader.layout.sheets import cells, column, laid_out, lines, markdown, roles, run
from tests.support.pdfs import paragraphs

ROWS = [["Port", "Boats", "Dues"], ["Bergen", "12", "3.50"], ["Hull", "", "4.25"], ["Cork", "7", "1.00"]]
PIPES = """\
| Port | Boats | Dues |
| --- | --- | --- |
| Bergen | 12 | 3.50 |
| Hull |  | 4.25 |
| Cork | 7 | 1.00 |"""
LEFTS = [105, 205, 305]


def level(*heights, left=100, right=400):
    return [(left, y, right, y) for y in heights]


def upright(*places, top=197, bottom=261):
    return [(x, top, x, bottom) for x in places]


def test_a_table_reads_the_same_with_all_some_or_no_rules():
    for rules in (
        level(197, 213, 229, 245, 261) + upright(100, 200, 300, 400),
        level(197, 213, 261) + upright(100, 200, 300, 400),
        level(197, 213, 229, 245, 261) + upright(100, 200, 400),
        level(197, 213, 261),
        [],
    ):
        blocks, hazards = laid_out(cells(ROWS, LEFTS, 200), rules=rules)
        assert ([write_block(block) for block in blocks], hazards) == ([PIPES], [])


def test_spanning_cells_need_html_and_are_no_doubt_where_rules_state_them():
    runs = cells([["Port", "A <b> & c", ""], ["", "in", "out"], ["Hull", "1", "2"]], LEFTS, 200)
    rules = level(197, 229, 245) + level(213, left=200) + upright(100, 200, 400, bottom=245)
    [table], hazards = laid_out(runs, rules=rules + upright(300, top=213, bottom=245))
    assert write_block(table).splitlines()[1:-1] == [
        '<tr><th rowspan="2">Port</th><th colspan="2">A &lt;b> &amp; c</th></tr>',
        "<tr><th>in</th><th>out</th></tr>",
        "<tr><td>Hull</td><td>1</td><td>2</td></tr>",
    ]
    assert hazards == []


def test_a_turned_heading_stays_in_its_cell():
    runs = cells([["Port", "", "Dues"], *ROWS[1:]], LEFTS, 200)
    runs.append(Run("Boats", (220, 185, 230, 210), 10, "Serif", angle=90))
    rules = level(180, 213, 229, 245, 261) + upright(100, 200, 300, 400, top=180)
    assert markdown(runs, rules=rules) == [PIPES]


def test_accounts_keep_currency_signs_and_wrapped_labels():
    rows = [
        ["", "", "2019", "", "2020"],
        ["Dues from boats", "$", "1,200", "$", "1,350"],
        ["and barges", "", "", "", ""],
        ["Rent | lease", "", "300", "", "(45)"],
        ["Total", "$", "1,500", "$", "1,305"],
    ]
    [table] = markdown(cells(rows, [100, 250, 290, 350, 390], 200, pitch=12))
    assert table.splitlines()[2:4] == [
        "| Dues from boats and barges | $ 1,200 | $ 1,350 |",
        r"| Rent \| lease | 300 | (45) |",
    ]


def test_a_table_in_one_column_leaves_the_other_alone():
    prose = " ".join(paragraphs(4)[:2])
    assert markdown(cells(ROWS, [60, 140, 220], 200) + column(prose, 320, 200)) == [PIPES, prose]


def test_columns_of_names_and_a_frame_around_text_are_no_tables():
    names = [run for left in LEFTS for run in lines(["Ada Holm", "Bo Lind", "Cy Moor", "Di Nash"], left, 200)]
    assert "table" not in dict(roles(names))
    framed = [run("Notice", 105, 200), *column(paragraphs(5)[0], 105, 220, 55)]
    assert "table" not in dict(roles(framed, rules=level(197, 213, 300) + upright(100, 400, bottom=300)))


def test_a_matrix_is_no_table():
    rows = [["⎡", "1", "0", "2", "⎤"], ["⎢", "0", "1", "5", "⎥"], ["⎣", "3", "0", "1", "⎦"]]
    assert "table" not in dict(roles(cells(rows, range(100, 300, 40), 200)))
