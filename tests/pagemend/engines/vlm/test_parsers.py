import json
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagemend.engines.vlm.parsers import parse_answer
from pagemend.engines.vlm.profiles import AnswerFormat
from pagemend.engines.vlm.regions import Frame
from repair.records import PageFields

HEAD = '{"primary_language":"de","is_rotation_valid":true,"is_table":true,"natural_text":'
FRONT = "---\nprimary_language: no\nis_rotation_valid: False\nrotation_correction: 270\nis_table: False\n---"
FORMATS = get_args(AnswerFormat)
LAYOUT = [
    '[{"bbox": [1, 2',
    '], "text": "',
    "![text+](1,2,3,4)",
    '<div data-label="Text">',
    "<math>",
    "<ol>",
    "<li>",
    "<table>",
]


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        (HEAD + '"Eins.\\n\\nZwei."}', "Eins.\n\nZwei."),
        (HEAD + "null}", ""),
        ("```json\n" + HEAD + '"Eins.",}\n```', "Eins."),
        (HEAD + r'"So \(\alpha\) gilt."}', r"So \(\alpha\) gilt."),
        (HEAD + r'"\\(\frac{\beta}{\theta} \times \rho\\)"}', r"\(\frac{\beta}{\theta} \times \rho\)"),
        (HEAD + r'"Eins\nnun\tauch"}', "Eins\nnun\tauch"),
        (HEAD + '"Er sagte "ja" und ging."}', 'Er sagte "ja" und ging.'),
        (HEAD + '"Eins und zw', "Eins und zw"),
        (HEAD + r'"\ud83d\ude00 \ud83d"}', "😀 \ufffd"),
    ],
)
def test_near_valid_json_is_mended(raw, text):
    answer = parse_answer(raw, "json")
    assert (answer.outcome, answer.text, answer.fields) == ("ok", text, PageFields("de", is_table=True))


@pytest.mark.parametrize(
    ("raw", "answer_format", "salvaged"),
    [
        ("I see a page [1].", "json", "I see a page [1]."),
        ('{"primary_language": "en"}', "json", ""),
        ('{"natural_text": 5}', "json", ""),
        ("{" + '"a":[' * 3000, "json", ""),
        ("Text with\n\n---\n\na rule.", "front_matter", "Text with\n\n---\n\na rule."),
    ],
    ids=range(5),
)
def test_another_shape_is_invalid(raw, answer_format, salvaged):
    answer = parse_answer(raw, answer_format)
    assert (answer.outcome, answer.text) == ("invalid", salvaged)


@pytest.mark.parametrize("text", ["", "Tekst.\n\n---\n\nMer."])
def test_front_matter_comes_off(text):
    answer = parse_answer(f"{FRONT}\n{text}", "front_matter")
    assert (answer.outcome, answer.text, answer.fields) == ("ok", text, PageFields("no", False, 270))


def test_a_fence_around_the_page_comes_off_but_code_stays():
    assert parse_answer("```markdown\n# Title\n```", "markdown").text == "# Title"
    for code in ("```python\nx = 1\n```", '```json\n{"a": 1}\n```\n\nThat is the reply.'):
        assert parse_answer(code, "markdown").text == code


DOCTAGS = (
    "<doctag><page_header><loc_1><loc_2><loc_3><loc_4>Annals</page_header>\n"
    "<section_header_level_1><loc_1><loc_2><loc_3><loc_4>Tides</section_header_level_1>\n"
    "<ordered_list><list_item><loc_1>High</list_item>\n<list_item>2. Low</list_item></ordered_list>\n"
    "<picture><loc_1><logo><caption><loc_2>The bay</caption></picture>\n"
    "<formula><loc_1>h ^ { 2 }</formula><code><loc_1><_Python_>if a < b:\n  go()</code>\n"
    "<otsl><loc_1><ched>Port<ched>Height<nl><fcel>Oban<ecel><nl><caption>Heights</caption></otsl></doctag>"
)


def test_doctags_become_markdown():
    assert parse_answer(DOCTAGS, "doctags").text.split("\n\n") == [
        "## Tides",
        "1. High\n2. Low",
        "The bay",
        r"\[ h^{2} \]",
        "```python\nif a < b:\n  go()\n```",
        "| Port | Height |\n| --- | --- |\n| Oban |  |",
        "Heights",
    ]
    assert parse_answer(DOCTAGS, "doctags", keep_furniture=True).text.startswith("Annals\n\n## Tides")


def test_doctags_keep_their_places_and_their_nesting():
    raw = "<unordered_list><list_item><loc_50><loc_100><loc_250><loc_125>· High</list_item>"
    raw += "<unordered_list><list_item>Spring</list_item></unordered_list></unordered_list>"
    answer = parse_answer(raw, "doctags", frame=Frame((500, 500), (600, 800)))
    assert (answer.text, answer.regions[0].box) == ("- High\n    - Spring", (60, 160, 300, 200))


def test_doctags_numbers_and_raised_letters_are_put_together():
    raw = "<text>Take t $^{2}$ and CO$_{2}$.</text>"
    raw += "<formula>1 2 t ^ { 2 } - 0 . 7 5 \\cdot g \\text { if so }</formula>"
    assert parse_answer(raw, "doctags").text == (
        "Take t<sup>2</sup> and CO<sub>2</sub>.\n\n\\[ 12t^{2}-0.75\\cdot g\\text { if so } \\]"
    )


def test_otsl_cells_span():
    raw = "<otsl><fcel>a<lcel><fcel>b&c<nl><ucel><xcel><fcel>d<nl><fcel>e<fcel>f<ucel><nl></otsl>"
    assert parse_answer(raw, "doctags").text.replace("\n", "") == (
        '<table><tr><td rowspan="2" colspan="2">a</td><td>b&amp;c</td></tr>'
        '<tr><td rowspan="2">d</td></tr><tr><td>e</td><td>f</td></tr></table>'
    )


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(
        st.sampled_from([HEAD, FRONT, *LAYOUT, *DOCTAGS.replace("<", "\0<").split("\0")])
        | st.text(max_size=8)
    )
)
def test_any_output_parses_to_text_that_can_be_stored(pieces):
    for answer_format in FORMATS:
        answer = parse_answer("".join(pieces), answer_format)
        assert answer.outcome in ("ok", "invalid")
        assert answer.text.encode().decode() == answer.text


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.text('abcé中"{}:,', min_size=1), min_size=2).map(" ".join), st.data())
def test_json_cut_anywhere_keeps_the_text_so_far(text, data):
    kept = "Start " + text[: data.draw(st.integers(0, len(text)))]
    raw = HEAD + json.dumps(kept, ensure_ascii=False)[:-1]
    assert parse_answer(raw, "json").text == kept.strip()


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        (r"\\(E = h\nu\\) and $a \neq b \to c$", r"\(E = h\nu\) and \(a \neq b \to c\)"),
        (r"\\[\nu = 1\\]", r"\[\nu = 1\]"),
        (r"\\[\nu = x_{\nu}\n\\]", "\\[\nu = x_{\\nu}\n\\]"),
        (r"one\nu is a line", "one\nu is a line"),
    ],
)
def test_a_command_that_json_takes_for_an_escape_stays_a_command(written, wanted):
    assert parse_answer(f'{{"natural_text": "{written}"}}', "json").text == wanted
