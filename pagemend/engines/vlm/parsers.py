"""From a model's raw output to an answer in the project's dialect."""

import contextlib
import re
from collections.abc import Iterable, Mapping

import msgspec

from pagemend.engines.vlm.doctags import doctags_regions
from pagemend.engines.vlm.grounding import grounded_regions
from pagemend.engines.vlm.profiles import AnswerFormat
from pagemend.engines.vlm.regions import Frame, Region, blocks_of, text_of
from pagereader.markdown.dialect import normalize
from pagereader.markdown.extents import Edit, apply_edits
from pagereader.markdown.math import find_math
from repair.records import Answer, PageFields

_FENCED = re.compile(r"```(?:markdown|md)[ \t]*\n(.*?)(?:\n```)?", re.DOTALL)
_FENCED_JSON = re.compile(r"\A```(?:json)?|```\Z")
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
    raw: str,
    answer_format: AnswerFormat,
    keep_furniture: bool = False,
    printed: str = "",
    frame: Frame = Frame(),  # noqa: B008
) -> Answer:
    """Reads what there is of an unfinished output too. No output at all is `ok`: the audit judges that."""
    raw = _whole_characters(raw.strip())
    if fenced := _FENCED.fullmatch(raw):
        raw = fenced[1].strip()
    if not raw or answer_format == "markdown":
        answer = Answer(raw)
    elif answer_format == "json":
        answer = _from_json(raw)
    elif answer_format == "front_matter":
        answer = _from_front_matter(raw)
    elif (regions := _regions(raw, answer_format, printed)) is None:
        answer = Answer(_prose(raw), "invalid", "the answer is not a list of the page's regions")
    else:
        blocks = list(blocks_of(regions, frame, printed))
        return Answer(text_of(blocks, keep_furniture), regions=blocks)
    answer.text = normalize(answer.text, printed)
    return answer


def _regions(raw: str, answer_format: AnswerFormat, printed: str) -> Iterable[Region] | None:
    if answer_format == "doctags":
        return doctags_regions(raw)
    if answer_format == "grounding":
        return grounded_regions(raw, printed)
    if answer_format == "layout_json":
        return _json_regions(raw)
    from pagemend.engines.vlm.layout_html import html_regions

    try:
        return list(html_regions(raw))
    except RecursionError:  # A loop of opening tags.
        return None


def _json_regions(raw: str) -> list[Region] | None:
    found = _decode(_FENCED_JSON.sub("", raw).strip())
    if isinstance(found, dict):  # The prompts ask for one object, though the models answer with a list.
        found = [found] if "bbox" in found else next(iter(found.values()), None)
    if not isinstance(found, list) or (found and not any(isinstance(item, dict) for item in found)):
        return None
    return [
        Region(str(item.get("category")), item.get("bbox"), _as_written(item["text"]))
        for item in found
        if isinstance(item, dict) and isinstance(item.get("text"), str)
    ]


def _from_json(raw: str) -> Answer:
    page = _decode(raw)
    if not isinstance(page, dict) or not isinstance(page.get("natural_text", 0), str | None):
        return Answer(_prose(raw), "invalid", "the answer is not a JSON object with the page's text")
    return Answer(_as_written(page["natural_text"] or ""), fields=_fields(page))


def _prose(raw: str) -> str:
    return "" if raw.startswith(("{", "[", "<")) else raw


def _whole_characters(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no file or ledger could hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _as_written(decoded: str) -> str:
    """A JSON string's text as the model meant it."""
    text = _SWALLOWED_COMMAND.sub(lambda match: _ESCAPE_LETTERS[match[0]], _whole_characters(decoded))
    formulas = find_math(_IN_FORMULA.sub(r"\\", text))
    return apply_edits(text, (Edit(*formula, _unswallowed(text[slice(*formula)])) for formula in formulas))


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
