"""`audit`, `repair` and the repair job, on files as other converters leave them."""

import gzip
import json
import re
import textwrap

import pytest
from reportlab.pdfgen.canvas import Canvas

from orchestration.repair_job import repair_documents_job
from pagemend import machine
from pagemend.converted.files import list_converted
from pagemend.converted.rewriter import Rewriter
from pagemend.engines.roster import Engines
from pagemend.settings import Settings
from tests.repair.pages import PROSE
from tests.support.command import front_matter
from tests.support.pdfs import page_text, paragraphs, write_pdf
from tests.support.server import ScriptedServer

pytestmark = pytest.mark.usefixtures("shared_workers")

A, B, C, D = map(page_text, range(4))
QUICK = ("--mineru-tier", "off")


@pytest.fixture(autouse=True)
def one_worker(monkeypatch):
    monkeypatch.setattr(machine, "cores", lambda: 1)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def read(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def body(content):
    return content.decode().split("---\n", 2)[2].strip()


def dolma(source, texts, **metadata):
    ends = [len("\n".join(texts[:count])) + (count < len(texts)) for count in range(1, len(texts) + 1)]
    spans = [[start, end, page] for page, (start, end) in enumerate(zip([0, *ends], ends, strict=False), 1)]
    record = {"text": "\n".join(texts), "metadata": {"Source-File": source, **metadata}}
    return json.dumps(record | {"attributes": {"pdf_page_numbers": spans}}) + "\n"


def test_nougat_output_is_mended_in_place_by_mineru_and_only_once(pagemend, tmp_path):
    write_pdf(tmp_path / "paper.pdf", [0, 1, 2, None, 3])
    header = "\ufeff---\ntitle: Tides  # mine\n---\n"
    note = "<!-- check this -->\n\n"
    text = f"{A}\n\n[MISSING_PAGE_EMPTY:31]\n\n{note}{C}\n\n[MISSING_PAGE_EMPTY:33]\n\n{D}\n"
    original = (header + text).replace("\n", "\r\n").encode()
    file = write(tmp_path, {"paper.mmd": original, "paper.mmd.bak": "an older backup"}) / "paper.mmd"
    file.chmod(0o640)

    audited = pagemend("audit", file, "--json")
    lines = [json.loads(line) for line in audited.out.splitlines()]
    assert audited.status == 3
    assert [(line["path"], line["page"]) for line in lines if line["status"] == "failed"] == [
        ("paper.mmd", 2),
        ("paper.mmd", 4),
    ]
    assert (lines[1]["findings"][0]["kind"], lines[1]["findings"][0]["line"]) == ("marker", 12)

    first = pagemend("repair", file, "--in-place")
    assert (first.status, "Engine calls: mineru:flash 1." in first.out) == (0, True)
    mended = file.read_bytes().decode()
    assert "\n" not in mended.replace("\r\n", "")
    mended = mended.replace("\r\n", "\n")
    assert mended.startswith(header.removesuffix("---\n"))
    assert mended.endswith(f"---\n{A}\n\n{B}\n\n{note}{C}\n\n{D}\n")
    stamp = front_matter(mended)
    assert re.fullmatch(r"20\d\d-\d\d-\d\dT\d\d:\d\d:\d\dZ", stamp["repaired-pages-mineru"])
    assert [(mend["page"], mend["engines"]) for mend in stamp["mended-pages"]] == [
        (2, ["mineru:flash"]),
        (4, []),
    ]
    after = read(tmp_path)
    assert (after["paper.mmd.bak"], after["paper.mmd.bak2"]) == (b"an older backup", original)
    assert file.stat().st_mode & 0o777 == 0o640
    assert pagemend("repair", file, "--in-place").status == 0
    assert read(tmp_path) == after


def test_a_mixed_folder_comes_out_whole(pagemend, tmp_path, monkeypatch):
    pdfs, out = tmp_path / "pdfs", tmp_path / "in/out"
    write_pdf(pdfs / "a/same.pdf", [0, 1])
    write_pdf(pdfs / "b/same.pdf", [2, 3], password="otter")
    write_pdf(pdfs / "one.pdf", [0, 1])
    write(pdfs, {"broken.pdf": "<html>Not found</html>"})
    monkeypatch.setenv("PAGEMEND_PASSWORDS", "heron\notter")
    untouched = {
        "good.md": f"---\nsource-pdf: one.pdf\n---\n{A}  \n\n\n{B}",
        "wrong.md": f"---\nsource-pdf: one.pdf\n---\n{PROSE}\n\n[MISSING_PAGE_FAIL:2]",
        "c/same.md": "[MISSING_PAGE_FAIL:1]",
        "broken.md": "[MISSING_PAGE_FAIL:1]",
        "orphan.qmd": A,
        "latin.md": "café".encode("latin-1"),
        "empty.jsonl": "",
        "cut.jsonl.gz": gzip.compress((dolma("one.pdf", [A, ""]) + "\n" * 99).encode())[:-9],
    }
    own = "---\nsource-pdf: /moved/one.pdf\nfailed-pages: [2]\n---\n"
    own += "\n<!-- page 1 -->\n\n{}\n\n<!-- page 2 -->\n\n{}\n"
    damaged = {
        "a/same.md": A,
        "same.mmd": f"[MISSING_PAGE_FAIL:1]\n\n{D}",
        "one_pg2_repeat1.md": "I'm sorry, but I can't help with that.",
        "one_pg2_repeat2.md": B + " and the" * 200,
        "own.md": own.format(A, f"[MISSING_PAGE_FAIL:2]\n\n{paragraphs(1)[0]}"),
    }
    write(tmp_path / "in", untouched | damaged)
    inputs = read(tmp_path / "in")

    finished = pagemend("repair", tmp_path / "in", "--pdfs", pdfs, "--out", out, *QUICK)
    assert finished.status == 3
    for said in ("wrong.md: wrong_pdf", "orphan.qmd: no_pdf", "not UTF-8", "a web page", "read to its end"):
        assert said in finished.out
    written = read(out)
    assert written.keys() == inputs.keys()
    assert all(written[name] == inputs[name] for name in untouched)
    assert [body(written[name]) for name in damaged] == [
        f"{A}\n\n{B}",
        f"{C}\n\n{D}",
        B,
        B,
        body(own.format(A, B).encode()),
    ]
    assert front_matter(written["own.md"].decode())["failed-pages"] == []

    write(out, {"own.md": re.sub(rb"20\d\d-", b"1999-", written["own.md"]), "a/same.md": "my own edit"})
    pagemend("repair", tmp_path / "in", "--pdfs", pdfs, "--out", out, *QUICK)
    assert read(out).keys() - written.keys() == {"a/same.md.bak"}
    assert b"1999-" in read(out)["own.md"]


def test_dolma_is_mended_record_by_record_by_the_job(tmp_path):
    write_pdf(tmp_path / "pdfs/x.pdf", [0, 1, 2])
    lines = [
        dolma("s3://corpus/x.pdf", [A, B, C]).replace(": ", ":  "),
        dolma(
            "s3://corpus/x.pdf", ["", B + "<--- stop_reason_length --->", "<--- failed_to_process_page --->"]
        ),
        "not JSON\n",
        dolma("s3://corpus/x.pdf", [A, ""], **{"pdf-total-pages": 2}),
    ]
    write(tmp_path, {"in/part.jsonl.gz": gzip.compress("".join(lines).encode())})
    config = {"converted": str(tmp_path / "in"), "pdfs": str(tmp_path / "pdfs"), "in_place": True}
    with Engines(Settings(mineru_tier="off")) as engines:
        result = repair_documents_job.execute_in_process(
            {"ops": {"repair_documents": {"config": config}}},
            resources={"engines": engines},
            raise_on_error=False,
        )
    assert "Mended 3 pages" in result.failure_data_for_node("repair_documents").user_failure_data.description
    written = gzip.decompress((tmp_path / "in/part.jsonl.gz").read_bytes()).decode().splitlines(keepends=True)
    record = json.loads(written.pop(1))
    assert written == [lines[0], *lines[2:]]
    pages = [record["text"][start:end] for start, end, _ in record["attributes"]["pdf_page_numbers"]]
    assert pages == [f"{A}\n", f"{B}\n", C]


def test_markers_that_are_printed_or_quoted_are_no_faults(pagemend, tmp_path):
    lines = [
        *textwrap.wrap(paragraphs(0)[0], 85),
        "[MISSING_PAGE_FAIL:1]",
        "It may write [MISSING_PAGE_POST] too.",
    ]
    canvas = Canvas(str(tmp_path / "x.pdf"))
    for number, line in enumerate(lines):
        canvas.drawString(40, 700 - 14 * number, line)
    canvas.save()
    text = "\n".join(lines).replace("[MISSING_PAGE_POST]", "`[MISSING_PAGE_POST]`")
    file = write(tmp_path, {"x.md": text}) / "x.md"
    assert pagemend("repair", file, "--in-place", *QUICK).status == 0
    assert read(tmp_path).keys() == {"x.pdf", "x.md"}


def test_a_server_is_asked_for_the_failed_page_alone(pagemend, tmp_path):
    write_pdf(tmp_path / "x.pdf", [0, 1, 2])
    file = write(tmp_path, {"x.mmd": f"{A}\n\n[MISSING_PAGE_FAIL:2]\n\n{C}"}) / "x.mmd"
    with ScriptedServer(lambda _: None) as server:
        assert pagemend("repair", file, "--in-place", "--server", server.url).status == 0
    assert [request.shows(1) for request in server.requests] == [True]
    assert body(file.read_bytes()).split() == f"{A} {B} {C}".split()


def test_a_file_that_is_edited_meanwhile_is_left_alone(tmp_path):
    (file,) = list_converted(write(tmp_path, {"x.md": "old"}))
    rewriter = Rewriter(file, None)
    rewriter.add(b"old", b"mended")
    write(tmp_path, {"x.md": "just saved"})
    rewriter.finish()
    rewriter.discard()
    assert (rewriter.trouble, read(tmp_path)) == ("it changed during the repair", {"x.md": b"just saved"})


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["in", "--out", "in"], "use --in-place"),
        (["in/x.md", "--out", "in/."], "use --in-place"),
        (["absent", "--in-place"], "does not exist"),
        (["in/x.txt", "--in-place"], "found no file"),
        (["in", "--in-place", "--pdfs", "absent"], "does not exist"),
        (["in", "--in-place", "--model", "m"], "needs --server"),
    ],
)
def test_wrong_usage(pagemend, tmp_path, monkeypatch, arguments, said):
    monkeypatch.chdir(write(tmp_path, {"in/x.md": "", "in/x.txt": ""}))
    finished = pagemend("repair", *arguments)
    assert (finished.status, said in finished.err) == (2, True)
