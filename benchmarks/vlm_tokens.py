"""VLM tokens and whole pages, beside olmOCR's pipeline, against a server that replays recorded answers.

python -m benchmarks.vlm_tokens FOLDER
FOLDER holds sample/, documents/, pages/ and outputs/. Only documents with recorded answers of olmOCR are
used. The answers keep their own faults, and the same loud faults are planted on the same pages for both.
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.peers import run_olmocr
from benchmarks.replay import OLMOCR_2, Page, Recogniser, dolma_pages, load_pages, run_pagemend
from pagemend.evaluation.bench.text import page_of
from pagereader.evidence import PageRef
from pagereader.folding import squeeze
from pagereader.pdf import open_page
from tests.support.server import Loop, Raw, Request, ScriptedServer

SETS = ("sample", "documents", "pages")
# Together they make olmOCR retry about 12% as often as it has pages, the rate in its paper.
FAULT_SHARES = {"always loops": 0.005, "loops once": 0.06, "no front matter once": 0.025}
CONFIRMED_SHARE = 0.9
WHOLE_SHARE = 0.95
LOOP_COPIES = 2
LOOP_CHARACTERS = 80


def plant(pages: Sequence[Page], seed: int) -> dict[Page, str]:
    faults = [fault for fault, share in FAULT_SHARES.items() for _ in range(round(share * len(pages)))]
    written = [page for page in pages if page.answer.strip()]
    return dict(zip(random.Random(seed).sample(written, len(faults)), faults, strict=True))


def loop_in(page: Page) -> Loop:
    """Half way through, the model goes round its last line or so."""
    half = page.answer[: len(page.answer) // 2 + 1]
    return Loop(half[-LOOP_CHARACTERS:], half)


def spend(
    recognise: Recogniser, faults: dict[Page, str], run: Callable[[str], None]
) -> tuple[Counter[Page], int]:
    """Tokens for each page as the server counts them, and the number of requests."""
    asked: list[tuple[Page, Request]] = []
    calls: Counter[Page] = Counter()

    def script(request: Request) -> object:
        page = recognise(request.image)
        asked.append((page, request))
        calls[page] += 1
        fault = faults.get(page, "")
        if not fault or (fault.endswith("once") and calls[page] > 1):
            return page.answer
        return loop_in(page) if "loops" in fault else Raw(loop_in(page).start)

    with ScriptedServer(script, models=[OLMOCR_2]) as server:
        run(server.url)
    tokens: Counter[Page] = Counter()
    for page, request in asked:
        tokens[page] += request.input_tokens + request.output_tokens
    return tokens, len(asked)


def expected_words(page: Page) -> list[str]:
    """The recorded answer's words; where the PDF's text confirms most of them, only those."""
    bare = re.sub(r"<[^<>]*>|\\[a-zA-Z]+|!\[[^\]]*\]\S*", " ", page.answer)
    words = [squeeze(word) for word in re.findall(r"\w{3,}", bare)]
    with open_page(PageRef(str(page.pdf), page.number)) as opened:
        printed = squeeze(opened.get_textpage().get_text_bounded())
    confirmed = [word for word in words if word in printed]
    return confirmed if len(confirmed) >= CONFIRMED_SHARE * len(words) else words


def is_whole(page: Page, words: Sequence[str], text: str | None) -> bool:
    """It has nearly all the expected words, and holds no planted loop."""
    squeezed, unit = squeeze(text or ""), squeeze(loop_in(page).unit)
    looped = unit * LOOP_COPIES in squeezed and unit * LOOP_COPIES not in squeeze(page.answer)
    return not looped and sum(word in squeezed for word in words) >= WHOLE_SHARE * len(words)


def compare(pages: Sequence[Page], seed: int, folder: Path) -> None:
    pdfs = list(dict.fromkeys(page.pdf for page in pages))
    recognise, faults = Recogniser(pages, side=96), plant(pages, seed)
    their_tokens, their_calls = spend(
        recognise, faults, lambda url: run_olmocr(pdfs, folder / "o", url, OLMOCR_2)
    )
    our_tokens, our_calls = spend(recognise, faults, lambda url: run_pagemend(pdfs, folder / "p", url))
    results = (folder / "o" / "results").glob("*.jsonl")
    theirs = {(pdf, number): text for file in results for pdf, number, text in dolma_pages(file)}
    ours = {pdf: (folder / "p" / "markdown" / f"{n}.md").read_text("utf-8") for n, pdf in enumerate(pdfs)}
    their_whole, our_whole = set(), set()
    for page in pages:
        words = expected_words(page)
        if is_whole(page, words, theirs.get((page.pdf, page.number))):
            their_whole.add(page)
        if is_whole(page, words, page_of(ours[page.pdf], page.number)):
            our_whole.add(page)
    rows = {
        group: {page for page in pages if page.group == group} for group in sorted({p.group for p in pages})
    }
    rows |= {fault: {page for page in faults if faults[page] == fault} for fault in FAULT_SHARES}
    rows |= {"nothing planted": set(pages) - set(faults), "all": set(pages)}
    print(f"requests: olmOCR {their_calls}, pagemend {our_calls}")
    print(f"{'':22}  pages  olmOCR tokens      ours  ratio  olmOCR whole  ours")
    for name, row in rows.items():
        their, our = (sum(tokens[page] for page in row) for tokens in (their_tokens, our_tokens))
        whole = f"{len(row & their_whole):13} {len(row & our_whole):5}"
        print(f"{name:22} {len(row):6} {their:14,} {our:9,} {our / max(1, their):6.2f} {whole}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="picks the pages that get a fault")
    arguments = parser.parse_args()
    pages = [page for name in SETS for page in load_pages(arguments.folder, name)]
    unrecorded = {page.pdf for page in pages if page.answer is None}
    with tempfile.TemporaryDirectory() as folder:
        compare([page for page in pages if page.pdf not in unrecorded], arguments.seed, Path(folder))


if __name__ == "__main__":
    main()
