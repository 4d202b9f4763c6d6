"""A Markdown, Nougat or Quarto file. Its front matter is edited as text, so that it keeps its form."""

import re

import msgspec
import yaml

from pagereader.errors import UnreadableError
from repair.documents.records import FAILED, MENDED, STAMP, ConvertedText, Revision, line_end, merged_mends

BOM = "\ufeff"
_END = r"(?:\r\n?+|\n)"
_FRONT_MATTER = re.compile(
    rf"""(?P<opening>\s*+---[ \t]*{_END})
    (?=\s*+(?:\#[^\r\n]*+\s++)*+(?:["']?\w[^\r\n:]{{0,80}}:\s|---))  # Otherwise it is a horizontal rule.
    (?P<fields>(?:[^\r\n]*+{_END})*?)
    (?P<closing>(?:---|\.\.\.)[ \t]*(?:{_END}|\Z))""",
    re.VERBOSE,
)


class MarkdownFile:
    def __init__(self, content: bytes, only_page: int | None = None) -> None:
        try:
            whole = content.decode("utf-8")
        except UnicodeDecodeError as error:
            raise UnreadableError(f"it is not UTF-8 (see byte {error.start}); save it as UTF-8") from error
        self._bom = BOM if whole.startswith(BOM) else ""
        self._newline = newline = line_end(whole)
        found = _FRONT_MATTER.match(whole, len(self._bom))
        self._opening, self._fields, self._closing = (
            found.groups() if found else (f"---{newline}", "", f"---{newline}{newline}")
        )
        self.lines_above = len(found[0].splitlines()) if found else 0
        source = self._value("source-pdf")
        self.document = ConvertedText(
            whole[found.end() if found else len(self._bom) :],
            source.strip() or None if isinstance(source, str) else None,
            only_page,
        )

    def rewrite(self, revision: Revision) -> bytes:
        mends = merged_mends(self._value(MENDED, yaml.SafeLoader), revision.mends)
        entries = {
            STAMP: f' "{revision.time}"',
            MENDED: "".join(f"{self._newline}  - {_on_one_line(mend)}" for mend in mends),
        }
        if _field(FAILED).search(self._fields):
            entries[FAILED] = f" {_on_one_line(revision.failed)}"
        fields = self._fields
        for name, value in entries.items():
            found = _field(name).search(fields)
            start, end = found.span() if found else (len(fields), len(fields))
            fields = f"{fields[:start]}{name}:{value}{self._newline}{fields[end:]}"
        closing = self._closing if self._closing.endswith(("\r", "\n")) else self._closing + self._newline
        return (self._bom + self._opening + fields + closing + revision.text).encode()

    def _value(self, name: str, loader: type[yaml.BaseLoader | yaml.SafeLoader] = yaml.BaseLoader) -> object:
        """Parses that field alone: a title with a stray colon is no reason to refuse a file."""
        found = _field(name).search(self._fields)
        try:
            return yaml.load(found[0], loader)[name] if found else None
        except (yaml.YAMLError, TypeError):
            return found["line"].strip(" \t\"'") if found else None  # Such as a Windows path in quotes.


def _field(name: str) -> re.Pattern[str]:
    return re.compile(
        rf"""(?<![^\r\n])["']?{name}["']?[ \t]*:(?P<line>[^\r\n]*){_END}(?:[ \t-][^\r\n]*{_END})*"""
    )


def _on_one_line(value: object) -> str:
    return yaml.safe_dump(
        msgspec.to_builtins(value), default_flow_style=True, sort_keys=False, width=1 << 30
    ).strip()
