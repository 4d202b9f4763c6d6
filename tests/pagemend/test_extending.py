"""The architecture page's examples, each added as one file."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.pdfs import write_pdf

ROOT = Path(__file__).parents[2]


def test_an_engine_and_a_check_are_one_file_each(tmp_path):
    engine, check = re.findall(r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.DOTALL)
    for package in ("pagemend", "repair"):
        shutil.copytree(ROOT / package, tmp_path / package)
    (tmp_path / "pagemend/engines/echo.py").write_text(engine)
    (tmp_path / "repair/audit/checks/thinking.py").write_text(check)
    write_pdf(tmp_path / "a.pdf", [1])
    script = """import pagemend
print(pagemend.repair("[MISSING_PAGE_FAIL:1]", "a.pdf").markdown.count("\\n") > 12)
print(pagemend.audit(pagemend.read("a.pdf").markdown + "<think>So.</think>", "a.pdf").pages[0].reason)"""
    path = os.pathsep.join([str(tmp_path), str(ROOT)])
    said = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}
    )
    assert said == b"True\nThe model thinks aloud.\n"  # The new engine keeps the page's line breaks.
