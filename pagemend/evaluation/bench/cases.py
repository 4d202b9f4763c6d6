"""Tests in olmOCR-Bench's JSONL format."""

from pathlib import Path
from typing import Annotated

import msgspec

from pagemend.evaluation.bench.text import normalize
from pagereader.errors import UsageError

Text = Annotated[str, msgspec.Meta(pattern=r"\S")]
Count = Annotated[int, msgspec.Meta(ge=0)]


class Case(msgspec.Struct, kw_only=True, tag_field="type", forbid_unknown_fields=True):
    """Unknown fields are refused, since a misspelt condition would make its test pass."""

    id: Text
    pdf: Text
    page: Annotated[int, msgspec.Meta(ge=1)]
    max_diffs: Count = 0
    checked: str | None = None
    url: str | None = None

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)


class Phrase(Case, kw_only=True):
    text: Text
    case_sensitive: bool = True
    first_n: Count | None = None
    last_n: Count | None = None

    def __post_init__(self) -> None:
        if not normalize(self.text).strip():
            raise ValueError("`text` holds only formatting")


class Present(Phrase, tag="present"):
    pass


class Absent(Phrase, tag="absent"):
    pass


class Order(Case, kw_only=True, tag="order"):
    before: Text
    after: Text

    def __post_init__(self) -> None:
        shortest = min(len(normalize(self.before)), len(normalize(self.after)))
        if not shortest or self.max_diffs > shortest // 2:
            raise ValueError("`before` and `after` must be at least twice as long as `max_diffs`")


class Cell(Case, kw_only=True, tag="table"):
    cell: str
    up: str | None = None
    down: str | None = None
    left: str | None = None
    right: str | None = None
    top_heading: str | None = None
    left_heading: str | None = None
    ignore_markdown_tables: bool = False


class Formula(Case, kw_only=True, tag="math"):
    math: Text
    ignore_dollar_delimited: bool = False


class Baseline(Case, kw_only=True, tag="baseline"):
    max_length: Count | None = None
    max_length_skips_image_alt_tags: bool = False
    max_repeats: Count = 30
    check_disallowed_characters: bool = True


AnyCase = Present | Absent | Order | Cell | Formula | Baseline
_DECODER = msgspec.json.Decoder(AnyCase, strict=False)  # Spreadsheets write page 1 as 1.0 or "1".


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8: {error.reason} at byte {error.start}") from None


def load_cases(tests: Path) -> dict[str, list[AnyCase]]:
    """The tests of each category. `tests` is a JSONL file, or a folder with one for each category."""
    files = [tests] if tests.is_file() else sorted(tests.glob("*.jsonl"))
    categories = {file.stem: cases for file in files if (cases := _read_cases(file))}
    if not categories:
        raise UsageError(f"{tests} holds no tests: give a JSONL file, or a folder of *.jsonl files")
    return categories


def _read_cases(file: Path) -> list[AnyCase]:
    cases = []
    for number, line in enumerate(read_text(file).split("\n"), 1):
        if line.strip():
            try:
                cases.append(_DECODER.decode(line))
            except msgspec.MsgspecError as error:
                raise UsageError(f"{file}, line {number}: {error}") from None
    return cases
