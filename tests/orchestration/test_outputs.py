"""Figures, front matter and Dolma records, as the command writes them."""

import shutil

import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from pagemend import flow
from tests.support import direct, faults
from tests.support.command import NO_MINERU, front_matter
from tests.support.pdfs import page_text, paragraphs, write_pdf
from tests.support.server import ScriptedServer

pytestmark = pytest.mark.usefixtures("shared_workers")


def pictures(pagemend):
    return sorted((pagemend.workspace / "markdown").rglob("*.png"))


@pytest.mark.parametrize("route", ["reader", "vlm"])
def test_a_figure_is_drawn_and_linked_in_its_place(pagemend, monkeypatch, route):
    direct.leave_dagster_out(monkeypatch)
    write_pdf(pagemend.source / "sub/a b.pdf", [1], figure=True)
    with ScriptedServer() as server:
        pagemend.convert("--set=figures=true", "--server", server.url, f"--route={route}", *NO_MINERU)
    [file] = pictures(pagemend)
    first, *rest = paragraphs(1)
    link = f"![Figure](../{file.relative_to(pagemend.workspace / 'markdown')})"
    assert pagemend.markdown()["sub/a b.md"].endswith("\n\n".join([first, link, *rest]) + "\n")
    with Image.open(file) as image:
        assert image.size == pytest.approx((200 * 150 / 72, 100 * 150 / 72), abs=2)
        assert image.getpixel((2, 2)) == image.getpixel((-3, -3)) == (255, 0, 0)
    assert pagemend.dolma()[0]["text"] == page_text(1)


def test_forget_takes_a_files_figures_along(pagemend):
    for seed in (1, 2):
        write_pdf(pagemend.source / f"{seed}.pdf", [seed], figure=True)
    pagemend.convert("--set=figures=true")
    pagemend("forget", pagemend.workspace, pagemend.source / "1.pdf")
    [file] = pictures(pagemend)
    assert file.parent.name in pagemend.markdown()["2.md"]


def write_paper(path):
    """Two pages. A word is broken between them, above a footnote."""
    canvas, words = Canvas(str(path), pagesize=(612, 792)), paragraphs(3)
    canvas.setAuthor("Quay, Ada")
    english = [
        "The harbour master wrote to the council that the old crane could no longer lift the weight",
        "of a loaded wagon, and that the fishermen had begun to land their catch in the next town",
        "along the coast. The council answered that there was no money for a new one, and that the",
        "matter would have to wait until the spring, when the accounts were laid before the com-",
    ]
    for top, size, line in [
        (700, 20, "A year of tides"),
        (670, 11, "Ada Quay and Ben Mole"),
        (640, 11, "https://doi.org/10.1234/tides.2027(3)7"),
        *((600 - 14 * number, 11, line) for number, line in enumerate(english)),
        (90, 8, "1 The crane was built in the year of the great flood."),
    ]:
        canvas.setFont("Helvetica", size)
        canvas.drawString(72, top, line)
    canvas.line(72, 102, 200, 102)
    canvas.showPage()
    canvas.setFont("Helvetica", 11)
    canvas.drawString(72, 690, "mittee of the harbour board.")
    for row in range(8):
        for column in range(3):
            canvas.drawString(
                78 + 120 * column, 636 - 20 * row, f"{words[column].split()[row]} {row}{column}"
            )
    canvas.grid([72, 192, 312, 432], [650 - 20 * row for row in range(9)])
    canvas.save()


def test_the_front_matter_and_the_shards_serve_their_readers(pagemend, monkeypatch, tmp_path):
    from datasets import load_dataset

    direct.leave_dagster_out(monkeypatch)
    write_pdf(pagemend.source / "0 blank.pdf", [None])
    canvas = Canvas(str(pagemend.source / "1 short.pdf"))
    canvas.drawString(72, 600, "Back at noon.")
    canvas.save()
    write_paper(pagemend.source / "2 paper.pdf")
    pagemend.convert("--set=batch_pages=1")
    assert "3 unchanged" in pagemend.convert().err
    front = front_matter(pagemend.markdown()["2 paper.md"])
    assert (front["authors"], front["doi"], front["language"]) == (
        ["Ada Quay", "Ben Mole"],
        "10.1234/tides.2027(3)7",
        "en",
    )
    assert not {"authors", "doi", "language"} & front_matter(pagemend.markdown()["1 short.md"]).keys()

    monkeypatch.setattr(flow, "gather_packed", faults.gather_or_die_on_page_2)
    shutil.copy(write_pdf(tmp_path / "new.pdf", [1, 2]), pagemend.source / "3 failed.pdf")
    pagemend.convert(expect=3)
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", True)
    shards = str(pagemend.workspace / "dolma/*.jsonl")
    short, paper, failed = load_dataset("json", data_files=shards, cache_dir=tmp_path, split="train")
    assert [each["metadata"]["total-failed-pages"] for each in (short, paper, failed)] == [0, 0, 1]
    assert (short["attributes"]["primary_language"], paper["attributes"]["primary_language"][0]) == (
        ["und"],
        "en",
    )
    assert paper["attributes"]["is_table"] == [False, True]
    assert "before the committee of the harbour board." in paper["text"] and "great flood" in paper["text"]
