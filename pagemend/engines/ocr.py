"""The `ocr` engine: the usable text layer, and the built-in recogniser's reading of what that lacks."""

import functools

from pagemend.engines.base import Engine, Job, built_in_identity, or_error, timed
from pagemend.runner import Runner
from pagemend.settings import Settings
from pagereader import ocr
from pagereader.blocks import without_lines
from pagereader.markdown.writing import write_markdown
from repair.records import Answer, Rank, Traits


class Ocr(Engine):
    kind, order = "ocr", 80

    def __init__(self, settings: Settings, runner: Runner) -> None:
        super().__init__(settings, runner)
        self.identity = built_in_identity(self.kind, ocr.MODEL, settings)

    @classmethod
    def traits(cls, name: str) -> Traits:
        return Traits(name, Rank.BUILT_IN, copies_layer=True, shares_ocr=True)

    async def convert(self, job: Job) -> Answer:
        convert = functools.partial(recognise_page, keep_furniture=self.settings.keep_furniture)
        return await or_error(self.kind, self.runner.work(timed, convert, job))


def recognise_page(job: Job, keep_furniture: bool) -> Answer:
    from pagereader.ocr.page import recognise

    found, complaint = recognise(job.page, job.evidence)
    blocks = without_lines(found, keep_furniture)
    return Answer(write_markdown(blocks), "invalid" if complaint else "ok", complaint, blocks=blocks)
