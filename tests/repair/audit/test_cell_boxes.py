import pytest
from reportlab.platypus import SimpleDocTemplate, Table

from pagereader.evidence import PageRef
from pagereader.gather import gather
from repair.audit.reference import Reference
from repair.audit.verdict import Verdict
from repair.records import EXTERNAL, Answer

ROWS = [["Harbour", "Ships", "Coal"], ["Northgate", "214", "7,040"], ["Eastquay", "167", "7,040"]]


@pytest.mark.parametrize(("written", "kind"), [("7,940", "changed_number"), ("", "table")])
def test_a_cells_fault_frames_that_cell(tmp_path, written, kind):
    file = str(tmp_path / "a.pdf")
    SimpleDocTemplate(file).build([Table(ROWS, style=[("GRID", (0, 0), (-1, -1), 0.5, "black")])])
    evidence = gather(PageRef(file, 1))
    (table,) = evidence.blocks
    text = table.text.replace("167 | 7,040", f"167 | {written}")
    (finding,) = Verdict(Reference.of(evidence, PageRef(file, 1)), Answer(text), EXTERNAL).audit.findings
    assert (finding.kind, finding.box) == (kind, table.lines[-1].box)
