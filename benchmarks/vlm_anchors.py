"""Whether our prompts and anchors equal those of the `olmocr` package.

python -m benchmarks.vlm_anchors FOLDER
Reads the first page of each PDF in FOLDER. The budget is lifted, since olmOCR picks at random within it.
"""

import argparse
import json
import subprocess
from collections import Counter
from pathlib import Path

from benchmarks.peers import peer_python
from pagemend.engines.vlm.anchor import read_contents, write_anchor
from pagemend.engines.vlm.profiles import ANCHOR_SLOT, OLMOCR, OLMOCR_2
from pagereader.evidence import PageRef
from pagereader.gather import gather

BUDGET = 10**7
THEIRS = f"""
import json, sys
from olmocr.prompts import anchor, prompts
texts = [prompts.build_finetuning_prompt({ANCHOR_SLOT!r}), prompts.build_no_anchoring_v4_yaml_prompt()]
print(json.dumps([texts, [anchor.get_anchor_text(pdf, 1, "pdfreport", {BUDGET}) for pdf in sys.argv[1:]]]))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    pdfs = sorted(map(str, parser.parse_args().folder.rglob("*.pdf")))
    output = subprocess.run([peer_python("olmocr"), "-c", THEIRS, *pdfs], capture_output=True, check=True)
    prompts, anchors = json.loads(output.stdout)
    print("prompts are equal:", prompts == [OLMOCR.prompt, OLMOCR_2.prompt])
    equal, pages = Counter(), Counter()
    for pdf, theirs in zip(pdfs, anchors, strict=True):
        evidence = gather(ref := PageRef(pdf, 1))
        pages[evidence.layer] += 1
        equal[evidence.layer] += write_anchor(read_contents(ref, evidence), BUDGET) == theirs
    for layer, count in pages.most_common():
        print(f"text layer {layer}: {equal[layer]} of {count} anchors are equal")


if __name__ == "__main__":
    main()
