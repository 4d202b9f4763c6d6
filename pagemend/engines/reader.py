"""The `reader` engine: the laid-out text layer."""

from pagemend.engines.base import Engine, Job, built_in_identity, timed
from pagemend.runner import Runner
from pagemend.settings import Settings
from pagereader.blocks import without_lines
from pagereader.markdown.writing import write_markdown
from repair.records import READER, Answer, Traits


class Reader(Engine):
    kind, order = READER.name, 90

    def __init__(self, settings: Settings, runner: Runner) -> None:
        super().__init__(settings, runner)
        self.identity = built_in_identity(self.kind, "pdfium", settings)

    @classmethod
    def traits(cls, name: str) -> Traits:
        return READER

    async def convert(self, job: Job) -> Answer:
        """Layout is part of the evidence, so what is left is too little to send to a worker."""
        keep = self.settings.keep_furniture
        return timed(lambda job: Answer(write_markdown(without_lines(job.evidence.blocks, keep))), job)
