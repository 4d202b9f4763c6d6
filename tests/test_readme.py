import re
from pathlib import Path

import typst

import pagemend

ROOT = Path(__file__).parents[1]


def test_the_readmes_page_gives_the_readmes_markdown(tmp_path, monkeypatch, capsys):
    examples = dict(
        re.findall(r"```(markdown|python)\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    )
    monkeypatch.chdir(tmp_path)
    typst.compile(ROOT / "docs/page.typ", output="paper.pdf", ignore_system_fonts=True)
    [page] = pagemend.read("paper.pdf").pages
    assert (page.markdown.strip(), page.status) == (examples["markdown"].strip(), "verified")
    exec(examples["python"], {})
    assert "What the gauges show" in capsys.readouterr().out
