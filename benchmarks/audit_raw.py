"""What the audit finds in the raw answers of small VLMs.

python -m benchmarks.audit_raw FOLDER
FOLDER holds sample/pdfs/ and outputs/raw/. Every answer is audited as if the model had finished,
so that its finish reason gives nothing away.
"""

import argparse
from pathlib import Path

from pagemend.engines.vlm.parsers import parse_answer
from pagereader.evidence import PageRef
from pagereader.gather import gather
from repair.audit import audit
from repair.records import EXTERNAL


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    pdfs = {pdf.stem: pdf for pdf in (folder / "sample" / "pdfs").rglob("*.pdf")}
    for file in sorted((folder / "outputs" / "raw").glob("*/*.txt")):
        raw = file.read_text(encoding="utf-8")
        answer = parse_answer(raw, "doctags" if "<doctag>" in raw else "markdown")
        result = audit(gather(PageRef(str(pdfs[file.stem]), 1)), answer, EXTERNAL)
        kinds = sorted({finding.kind for finding in result.findings})
        print(f"{file.parent.name:16} {file.stem[:28]:28} {result.status:10} {', '.join(kinds)}")


if __name__ == "__main__":
    main()
