"""From a model's raw output to an answer in the project's dialect."""

import contextlib
import re
from collections.abc import Mapping

import msgspec

from pagemend.engines.vlm.doctags import doctags_to_markdown
from pagemend.engines.vlm.profiles import AnswerFormat
from pagereader.markdown.dialect import normalize
from pagereader.markdown.extents import Edit, apply_edits
from pagereader.markdown.math import find_math
from repair.records import Answer, PageFields

_FENCED = re.compile(r"```(?:markdown|md)[ \t]*\n(.*?)(?:\n```)?", re.DOTALL)
_FRONT_MATTER = re.compile(r"---[ \t\r]*\n((?:\w+:.*\n)+)---[ \t\r]*(?:\n|\Z)")
# LaTeX commands whose backslash a model did not double, so that JSON read it as a control character.
_SWALLOWED_COMMAND = re.compile(
    r"[\b\f](?=[a-z]{2})|\r(?=(?:ho|ight|ightarrow|angle|ceil|floor|m)\b)"
    r"|\t(?=ext[a-z]*\{|(?:heta|imes|ilde|frac|au)(?![a-z]))|\n(?=abla(?![a-z]))"
)
_IN_FORMULA = re.compile(
    r"[\b\f\r\t](?=[a-z])|\n(?=(?:u|e|eq|eg|i|ot|otin|mid|[lg]eq|olimits|onumber)(?![a-z]))"
)
_ESCAPE_LETTERS = {"\b": r"\b", "\f": r"\f", "\r": r"\r", "\t": r"\t", "\n": r"\n"}


def parse_answer(
    raw: str, answer_format: AnswerFormat, keep_furniture: bool = False, printed: str = ""
) -> Answer:
    """Reads what there is of an unfinished output too. No output at all is `ok`: the audit judges that."""
    raw = raw.strip()
    if fenced := _FENCED.fullmatch(raw):
        raw = fenced[1].strip()
    if not raw or answer_format == "markdown":
        answer = Answer(raw)
    elif answer_format == "doctags":
        answer = Answer(doctags_to_markdown(raw, keep_furniture))
    else:
        answer = _from_json(raw) if answer_format == "json" else _from_front_matter(raw)
    # JSON can spell half of a surrogate pair, which no file or ledger could hold.
    answer.text = normalize(
        answer.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), printed
    )
    return answer


def _from_json(raw: str) -> Answer:
    page = _decode(raw)
    if not isinstance(page, dict) or not isinstance(page.get("natural_text", 0), str | None):
        prose = "" if raw.startswith("{") else raw
        return Answer(prose, "invalid", "the answer is not a JSON object with the page's text")
    text = _SWALLOWED_COMMAND.sub(lambda match: _ESCAPE_LETTERS[match[0]], page["natural_text"] or "")
    formulas = find_math(_IN_FORMULA.sub(r"\\", text))
    text = apply_edits(text, (Edit(*formula, _unswallowed(text[slice(*formula)])) for formula in formulas))
    return Answer(text, fields=_fields(page))


def _unswallowed(formula: str) -> str:
    """In a formula that is set over several lines, a line may well begin with `u` or `e`."""
    is_multiline = "\n" in _IN_FORMULA.sub("", formula)

    def restore(found: re.Match[str]) -> str:
        ends_line = (
            found[0] == "\n" and is_multiline and not formula[: found.start()].endswith(tuple("{(=+-_^"))
        )
        return found[0] if ends_line else _ESCAPE_LETTERS[found[0]]

    return _IN_FORMULA.sub(restore, formula)


def _decode(raw: str) -> object:
    for candidate in (raw, raw + '"}'):  # An answer that was cut off mostly ends inside its text.
        with contextlib.suppress(ValueError, RecursionError):
            return msgspec.json.decode(candidate)
    import json_repair

    with contextlib.suppress(ValueError, RecursionError):
        return json_repair.loads(raw, stream_stable=True)
    return None


def _from_front_matter(raw: str) -> Answer:
    # Not read as YAML, in which Norwegian's code `no` is a boolean.
    found = _FRONT_MATTER.match(raw)
    if not found:
        return Answer(raw, "invalid", "the answer has no front matter")
    pairs = (line.partition(":") for line in found[1].split("\n"))
    return Answer(raw[found.end() :], fields=_fields({name: value for name, _, value in pairs}))


def _fields(values: Mapping[str, object]) -> PageFields:
    """A field that is missing or senseless takes its default: the text is worth more than a retry."""

    def word(name: str) -> str:
        return str(values.get(name)).strip(" \t\r'\"").lower()

    language = word("primary_language")
    correction = {"90": 90, "180": 180, "270": 270, "-90": 270}.get(word("rotation_correction"), 0)
    return PageFields(
        language if re.fullmatch(r"[a-z]{2,3}(-\w{2,4})?", language) else None,
        word("is_rotation_valid") != "false",
        correction,
        word("is_table") == "true",
        word("is_diagram") == "true",
    )
