"""The `ocr` engine: the usable text layer, and the built-in recogniser's reading of what that lacks."""

import functools
from contextlib import AsyncExitStack

from pagemend.engines.base import Engine, Job, built_in_identity, or_error, timed
from pagemend.runner import Runner
from pagemend.settings import Settings
from pagereader import ocr
from pagereader.blocks import without_lines
from pagereader.markdown.writing import write_markdown
from pagereader.ocr.packs import usable_packs
from repair.cascade import OCR
from repair.records import Answer, Outcome, Traits


class Ocr(Engine):
    kind, order = OCR.name, 80

    def __init__(self, settings: Settings, runner: Runner) -> None:
        super().__init__(settings, runner)
        self.identity = built_in_identity(self.kind, ocr.MODEL, settings)

    @classmethod
    def traits(cls, name: str) -> Traits:
        return OCR

    async def start(self, stack: AsyncExitStack) -> None:
        """With other packs it is another engine, so that `retry` reads what failed for want of one."""
        if packs := usable_packs():
            model = f"{ocr.MODEL}, Tesseract {'+'.join(packs)}"
            self.identity = built_in_identity(self.kind, model, self.settings)

    async def convert(self, job: Job) -> Answer:
        convert = functools.partial(recognise_page, keep_furniture=self.settings.keep_furniture)
        return await or_error(self.kind, self.runner.work(timed, convert, job))


def recognise_page(job: Job, keep_furniture: bool) -> Answer:
    from pagereader.ocr.page import recognise, recognise_anew

    found = recognise(job.page, job.evidence)
    # A hidden layer is kept as the text, but cannot be the witness: other engines copy from it.
    witness = recognise_anew(job.page, job.evidence) if job.evidence.layer == "hidden" else found
    text = write_markdown(without_lines(found.blocks, keep_furniture))
    outcome: Outcome = "invalid" if found.complaint else "ok"
    return Answer(text, outcome, found.complaint, blocks=witness.blocks, lines=witness.lines)
