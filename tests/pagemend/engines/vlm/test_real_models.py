"""Real vLLM on the CPU, started by our own resource and driven through the command: `make test-vlm`."""

import json
import re
import signal
import threading

import psutil
import pytest
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Table

from pagemend.engines.vlm.fitness import PYTHON_VARIABLE
from tests.support.command import wait_until
from tests.support.pdfs import page_text, write_pdf

pytestmark = pytest.mark.vlm

# These pages have large print, so 5 tiles do in place of 17. The time limits allow for a busy machine.
FEWER_TILES = '--mm-processor-kwargs={"size":{"longest_edge":1024}}'
SPECULATION = ["--speculative-config.method=ngram", "--speculative-config.num_speculative_tokens=5"]
SETTINGS = [f"vllm_args={FEWER_TILES}", "page_seconds=1800", "outage_seconds=1800"]
SERVE = ["--route", "vlm", "--serve", *(f"--set={setting}" for setting in SETTINGS)]
HARVEST = [
    ["Orchard", "Trees", "Baskets", "Price"],
    ["North", "412", "1870", "3.25"],
    ["River", "268", "1045", "2.90"],
    ["Quarry", "153", "736", "4.10"],
]


@pytest.fixture(autouse=True)
def real_vllm(monkeypatch, pytestconfig):
    monkeypatch.setenv(PYTHON_VARIABLE, str(pytestconfig.rootpath / ".venv-vllm" / "bin" / "python"))
    yield
    wait_until(lambda: not servers())


def servers():
    """This test's own, and no others on the machine."""
    children = psutil.Process().children(recursive=True)
    named = ((child, child.as_dict(["cmdline"])["cmdline"] or []) for child in children if child.is_running())
    return [child for child, command in named if any("api_server" in word for word in command)]


def start_page(path, heading, sentence):
    path.parent.mkdir(exist_ok=True)
    canvas = Canvas(str(path), pagesize=(612, 792), invariant=True)
    canvas.setFont("Times-Bold", 18)
    canvas.drawString(72, 690, heading)
    canvas.setFont("Times-Roman", 12)
    canvas.drawString(72, 660, sentence)
    return canvas


def write_table(path):
    canvas = start_page(
        path, "The harvest", "Each orchard counted its trees and baskets at the end of autumn."
    )
    style = [("GRID", (0, 0), (-1, -1), 0.5, "black"), ("FONT", (0, 0), (-1, 0), "Helvetica-Bold")]
    table = Table(HARVEST, colWidths=100, rowHeights=24, style=style)
    table.wrapOn(canvas, 0, 0)
    table.drawOn(canvas, 100, 530)
    canvas.save()


def write_formula(path):
    canvas = start_page(
        path, "Falling bodies", "The energy of a moving body follows from its mass and its speed:"
    )
    italic, roman = "Times-Italic", "Times-Roman"
    for text, font, size, x, y in [
        ("E", italic, 14, 255, 615),
        ("=", roman, 14, 268, 615),
        ("mv", italic, 14, 283, 624),
        ("2", roman, 9, 300, 630),
        ("2", roman, 14, 290, 605),
        ("+", roman, 14, 311, 615),
        ("mgh", italic, 14, 323, 615),
        ("The sum stays the same for as long as the body falls freely.", roman, 12, 72, 575),
    ]:
        canvas.setFont(font, size)
        canvas.drawString(x, y, text)
    canvas.setLineWidth(0.6)
    canvas.line(281, 619, 307, 619)
    canvas.save()


def show(pagemend):
    columns = "path, engine, outcome, input_tokens, output_tokens, round(seconds)"
    rows = [
        *pagemend.rows(f"select {columns} from attempts order by path, created_at"),
        *pagemend.rows("select path, engine, kind, message from findings order by path, created_at"),
        *pagemend.rows("select path, status, engine, repaired from pages order by path"),
    ]
    return "\n".join([*map(str, rows), *pagemend.markdown().values()])


def test_granite_docling_reads_a_table_and_a_formula_though_its_server_is_killed(pagemend, capsys):
    write_table(pagemend.source / "table.pdf")
    write_formula(pagemend.source / "formula.pdf")
    killed = []

    def kill_at_work():
        def busy():
            return next((each for each in servers() if len(connections(each)) >= 2), None)

        killed.append(wait_until(busy, 1800))
        killed[0].send_signal(signal.SIGKILL)

    def connections(server):
        (port,) = (int(word) for word in server.cmdline()[-1:])
        return [each for each in server.net_connections("tcp") if each.laddr.port == port and each.raddr]

    threading.Thread(target=kill_at_work, daemon=True).start()
    pagemend.convert(*SERVE, "--model", "ibm-granite/granite-docling-258M")
    with capsys.disabled():
        print(show(pagemend))
    assert killed
    # The formula is in a font for text, so no glyphs vouch for its LaTeX.
    assert pagemend.rows("select engine, status from pages order by path") == [
        ("vlm:granite-docling", status) for status in ("unverified", "verified")
    ]
    markdown = {name: re.sub(r"[ \t]", "", text) for name, text in pagemend.markdown().items()}
    assert all(f"|{'|'.join(row)}|" in markdown["table.md"] for row in HARVEST)
    assert markdown["formula.md"].count(r"\frac{mv^{2}}{2}") == markdown["formula.md"].count("+mgh") == 1


def test_smolvlms_real_faults_are_caught_and_repaired(pagemend, capsys):
    write_pdf(pagemend.source / "prose.pdf", [1])
    write_table(pagemend.source / "table.pdf")
    arguments = json.dumps([FEWER_TILES, *SPECULATION])
    pagemend.convert(*SERVE, "--model", "HuggingFaceTB/SmolVLM-256M-Instruct", f"--set=vllm_args={arguments}")
    with capsys.disabled():
        print(show(pagemend))
    assert pagemend.value("select count(*) from findings where engine = 'vlm:generic'")
    assert pagemend.value("select count(*) from pages where repaired")
    markdown = pagemend.markdown()
    assert page_text(1).split() == markdown["prose.md"].partition("-->")[2].split()
    assert all(cell in markdown["table.md"] for row in HARVEST for cell in row)
