"""Scores other converters' outputs before and after `pagemend repair`.

python -m benchmarks.audit_repair FOLDER [FLAG ...]
FOLDER holds the test set sample/, and a folder of Markdown for each converter in outputs/sample/.
Flags are passed to `pagemend repair`.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from pagemend.evaluation.bench import run_set

WEAK = 80
"""The score under which a converter has much to gain."""


def score(tests: Path, markdown: Path) -> float:
    return 100 * mean(result.passed for result in run_set(tests, markdown) if result.passed is not None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    arguments, flags = parser.parse_known_args()
    tests, outputs = arguments.folder / "sample", arguments.folder / "outputs" / "sample"
    gains = []
    with TemporaryDirectory() as scratch:
        given, repaired = Path(scratch, "given"), Path(scratch, "repaired")
        for file in outputs.rglob("*_repeat1.md"):  # The only repeat that is scored.
            copy = given / file.relative_to(outputs)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(file.read_bytes())
        pagemend = Path(sys.executable).with_name("pagemend")
        command: list[str | Path] = [
            pagemend,
            "repair",
            given,
            "--pdfs",
            tests / "pdfs",
            "--out",
            repaired,
            *flags,
        ]
        if subprocess.run(command, stdout=sys.stderr, check=False).returncode not in (0, 3):
            sys.exit("pagemend repair could not finish")
        for converter in sorted(given.iterdir()):
            before, after = score(tests, converter), score(tests, repaired / converter.name)
            print(f"{converter.name:28} {before:5.1f} -> {after:5.1f}")
            gains += [after - before] if before < WEAK else []
    print(f"mean gain of the {len(gains)} that start below {WEAK}: {mean(gains):.1f}")


if __name__ == "__main__":
    main()
