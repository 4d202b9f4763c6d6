"""`make bench DATA=FOLDER`: the benchmarks that set pagemend beside its peers, then every command's time.

docs/benchmarks.md says what FOLDER holds.
"""

import argparse
import subprocess
import sys
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
data = parser.parse_args().folder
for name, *arguments in (
    ("side_by_side", *(data / name for name in ("articles", "papers", "tables", "documents"))),
    ("ocr_speed", data / "scans"),
    ("vlm_throughput", data),
    ("vlm_tokens", data),
    ("commands",),
):
    print(f"\n== {name}", *arguments, flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)
