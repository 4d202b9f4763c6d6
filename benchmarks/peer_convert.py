"""Converts a folder with a peer, as its own documentation shows. Runs in the peer's environment.

python peer_convert.py PEER SOURCE OUT
"""

import contextlib
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path

FILE_SECONDS = 60  # Two peers spend many minutes on one map or newspaper. Giving up flatters their speed.


class TimeIsUp(BaseException):
    """A peer would catch any other kind."""


def give_up(*_: object) -> None:
    raise TimeIsUp


def converter(peer: str) -> Callable[[str], str]:
    if peer == "pymupdf4llm":
        import pymupdf4llm

        return lambda file: pymupdf4llm.to_markdown(file, header=False, footer=False, use_ocr=False)
    if peer == "liteparse":
        from liteparse import LiteParse

        reader = LiteParse(ocr_enabled=False, output_format="markdown", quiet=True)
        return lambda file: reader.parse(file).text
    if peer == "pdf-inspector":
        import pdf_inspector

        return lambda file: pdf_inspector.process_pdf(file).markdown or ""
    os.environ |= {"MINERU_MODEL_SOURCE": "local", "ORT_DISABLE_TELEMETRY": "1"}
    from mineru.parser import MinerUParser

    parser = MinerUParser(tier="flash", parse_mode="txt")
    return lambda file: parser.parse(file).markdown()


if __name__ == "__main__":
    convert, source, out = converter(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3])
    signal.signal(signal.SIGALRM, give_up)
    for pdf in sorted(source.rglob("*.pdf")):
        target = out / pdf.relative_to(source).with_suffix(".md")
        target.parent.mkdir(parents=True, exist_ok=True)
        signal.alarm(FILE_SECONDS)
        with contextlib.suppress(TimeIsUp):
            target.write_text(convert(str(pdf)), encoding="utf-8", errors="replace")
