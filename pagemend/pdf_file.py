"""A PDF that is read where it lies, with no workspace."""

import uuid
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from pagemend.results import PageWork
from pagemend.runner import Runner
from pagemend.settings import passwords
from pagemend.workers import TaskError
from pagereader.errors import UnreadableError
from pagereader.evidence import PageRef
from pagereader.packing import open_file


@dataclass(eq=False)
class PdfFile:
    path: Path
    file: str
    pages: int
    password: str | None = field(repr=False)

    @classmethod
    async def open(cls, path: Path, runner: Runner, scratch: Path) -> Self:
        spare_name = str(scratch / f"{uuid.uuid4().hex}.pdf")
        try:
            return cls(path, *await runner.work(open_file, str(path.absolute()), passwords(), spare_name))
        except (TaskError, UnreadableError) as error:
            raise UnreadableError(f"{path} cannot be read: {error}") from error

    def page(self, number: int) -> PageWork:
        return PageWork(PageRef(self.file, number, self.password))
