"""VLM tokens and whole pages, beside olmOCR's pipeline, against a server that replays recorded answers.

python -m benchmarks.vlm_tokens FOLDER
FOLDER holds sample/, documents/, pages/ and outputs/. Only documents that olmOCR has recorded answers for are used.
The answers keep their own faults, and the same loud faults are planted on the same pages for both tools.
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
from conversion.engine import PageRef
from conversion.gather import gather
from conversion.repetition import squeeze
from evaluation.bench.text import page_of
from tests.support.server import Loop, Raw, Request, ScriptedServer

# Together they make olmOCR retry about 12% as often as it has pages, the rate in its paper.
FAULT_SHARES = {"always loops": 0.005, "loops once": 0.06, "no front matter once": 0.025}
WHOLE_SHARE = 0.95
LONGEST_WHOLE = 2


def plant(pages: Sequence[Page], seed: int) -> dict[Page, str]:
    faults = [fault for fault, share in FAULT_SHARES.items() for _ in range(round(share * len(pages)))]
    written = [page for page in pages if page.answer.strip()]
    return dict(zip(random.Random(seed).sample(written, len(faults)), faults, strict=True))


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
        half = page.answer[: len(page.answer) // 2]
        return Loop(half[-80:] or page.answer, half) if "loops" in fault else Raw(half)

    with ScriptedServer(script, models=[OLMOCR_2]) as server:
        run(server.url)
    tokens: Counter[Page] = Counter()
    for page, request in asked:
        tokens[page] += request.input_tokens + request.output_tokens
    return tokens, len(asked)


def expected_words(page: Page) -> list[str]:
    """The recorded answer's words; where the page's own text is complete, only those that it confirms."""
    words = re.findall(r"\w{3,}", re.sub(r"<[^<>]*>|\\[a-zA-Z]+|!\[[^\]]*\]\S*", " ", page.answer))
    evidence = gather(PageRef(str(page.pdf), page.number))
    printed = squeeze("".join(line.text for block in evidence.blocks for line in block.lines))
    is_complete = evidence.layer == "trusted" and not evidence.unread
    return [word for word in map(squeeze, words) if word in printed or not is_complete]


def is_whole(page: Page, words: Sequence[str], text: str | None) -> bool:
    """It was delivered, has nearly all the expected words, and is not swollen by a loop."""
    if text is None:
        return False
    squeezed = squeeze(text)
    has_words = sum(word in squeezed for word in words) >= WHOLE_SHARE * len(words)
    sentences = Counter(re.findall(r"(?=(.{60}))", squeezed))
    return has_words and all(
        count <= LONGEST_WHOLE + squeeze(page.answer).count(sentence)
        for sentence, count in sentences.most_common(1)
    )


def compare(pages: Sequence[Page], seed: int, folder: Path) -> None:
    pdfs = list(dict.fromkeys(page.pdf for page in pages))
    recognise, faults = Recogniser(pages), plant(pages, seed)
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
    print(
        f"{'':22} {'pages':>6} {'olmOCR tokens':>14} {'ours':>9} {'ratio':>6} {'olmOCR whole':>13} {'ours':>5}"
    )
    for name, row in rows.items():
        their, our = (sum(tokens[page] for page in row) for tokens in (their_tokens, our_tokens))
        whole = f"{len(row & their_whole):13} {len(row & our_whole):5}"
        print(f"{name:22} {len(row):6} {their:14,} {our:9,} {our / max(1, their):6.2f} {whole}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="picks the pages that get a fault")
    arguments = parser.parse_args()
    pages = load_pages(arguments.folder.resolve(), ["sample", "documents", "pages"])
    with tempfile.TemporaryDirectory() as folder:
        compare([page for page in pages if page.recorded], arguments.seed, Path(folder))


if __name__ == "__main__":
    main()
