"""Runs the real commands on the demo's corpus, and checks what it claims."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pypdf

from demo import corpus

PAGEMEND = Path(sys.executable).with_name("pagemend")
OUTPUT = Path("demo-output")


def say(text: str) -> None:
    print(f"\n== {text}", flush=True)


def pagemend(*arguments: object, expect: int) -> None:
    words = list(map(str, arguments))
    print(f"$ pagemend {shlex.join(words)}", flush=True)
    status = subprocess.run([PAGEMEND, *words], check=False).returncode
    if status != expect:
        sys.exit(f"The demo expected exit status {expect}, and got {status}.")


def main() -> None:
    pdfs, workspace, naive, mended = (OUTPUT / name for name in ("pdfs", "workspace", "pypdf", "mended"))
    for folder in (pdfs, workspace, naive, mended):
        shutil.rmtree(folder, ignore_errors=True)
    corpus.draw(pdfs)

    say("Convert a report, a page with a pasted-in picture of text, a scan, and a failed download")
    pagemend("convert", pdfs, "--out", workspace, "--set", "mineru_tier=flash", expect=3)
    query = "SELECT path, page, status, engine, route_reason FROM pages ORDER BY path, page"
    pagemend("sql", workspace, query, expect=0)

    say("A real silent fault: plain text extraction with pypdf drops the pasted-in paragraph of rules.pdf")
    naive.mkdir()
    (naive / "rules.md").write_text(pypdf.PdfReader(pdfs / "rules.pdf").pages[0].extract_text())
    pagemend("audit", naive, "--pdfs", pdfs, expect=3)

    say("Mend it: the paragraph goes in at its place, and the rest stays byte for byte")
    pagemend("repair", naive, "--pdfs", pdfs, "--out", mended, "--mineru-tier", "flash", expect=0)
    text = (mended / "rules.md").read_text()
    print(f"\n{text}")
    if not text.find("Moorings") < text.find("fuel berth") < text.find("dredged"):
        sys.exit("The demo expected the paragraph to be back in its place.")

    say("What to look at next")
    command = PAGEMEND.relative_to(Path.cwd()) if PAGEMEND.is_relative_to(Path.cwd()) else PAGEMEND
    print(f"The Markdown:          {workspace}/markdown/survey.md")
    print(f"Lineage in Dagster:    {command} ui {workspace}")
    print(f"An HTML report:        {command} report {workspace}")
    print(f"Your own PDFs:         {command} convert FOLDER --out WORKSPACE")


main()
