"""Other converters, each pinned and in an environment of its own that is made on first use."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import platformdirs

from pagemend.machine import cores

PINS = {
    # olmOCR's pipeline imports the last two without declaring them.
    "olmocr": ["olmocr==0.4.27", "numpy", "pyyaml"],
    "pymupdf4llm": ["pymupdf4llm==2.2"],
    "liteparse": ["liteparse==2.21.1"],
    "pdf-inspector": ["pdf-inspector==1.27.1"],
    "mineru": ["mineru==4.0.12"],
}


def peer_python(name: str) -> Path:
    pins = PINS[name]
    folder = platformdirs.user_cache_path("pagemend") / "peers" / name
    python, ready = folder / "bin" / "python", folder / "ready"
    if not (ready.is_file() and ready.read_text().split() == pins):
        print(f"Installing {' '.join(pins)} in {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *pins], check=True)
        ready.write_text(" ".join(pins))
    return python


def run_olmocr(pdfs: Sequence[Path], workspace: Path, url: str, model: str) -> None:
    """Its own pipeline with its own defaults, against a server. It needs poppler's `pdftoppm`."""
    environment = {
        **{name: value for name, value in os.environ.items() if not name.startswith("AWS_")},
        # It makes S3 clients on import, which would go looking for credentials.
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ACCESS_KEY_ID": "unused",
        "AWS_SECRET_ACCESS_KEY": "unused",
        "BEAKER_ASSIGNED_CPU_COUNT": str(cores()),  # Else it leaves two cores idle.
    }
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder) / "pdfs.txt"
        listing.write_text("\n".join(map(str, pdfs)))
        command = [
            str(peer_python("olmocr")),
            "-m",
            "olmocr.pipeline",
            str(workspace),
            "--pdfs",
            str(listing),
        ]
        finished = subprocess.run(
            [*command, "--server", url, "--model", model],
            env=environment,
            cwd=folder,
            capture_output=True,
            text=True,
        )
    if finished.returncode:
        raise RuntimeError(f"olmOCR failed:\n{finished.stderr[-2000:]}")
