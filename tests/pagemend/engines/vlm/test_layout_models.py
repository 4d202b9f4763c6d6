"""Answers in the shapes that the models' makers publish, with words of our own."""

import json

import msgspec
import pytest

from pagemend.engines.vlm.parsers import parse_answer
from pagemend.engines.vlm.regions import Frame
from pagemend.engines.vlm.repetition import LoopWatch
from pagereader.blocks import Block
from pagereader.evidence import Evidence
from repair.placing import placed_blocks
from repair.records import Audit, Settled, Span
from tests.support.server import Raw

TABLE = "<table><tr><th>Port</th><th>Height</th></tr><tr><td>Oban</td><td>4.1</td></tr></table>"
# Each region's place in thousandths of the page, then its label for Infinity, dots, Chandra and LightOnOCR.
PAGE = [
    ((100, 20, 400, 40), "header Page-header Page-Header header", "Annals 17"),
    ((100, 100, 500, 125), "title Section-header Section-Header title", "## Tides"),
    ((100, 150, 900, 250), "text Text Text text", "The **spring** tide rises by $h_0$."),
    ((250, 300, 750, 350), "formula Formula Equation-Block formula", "$$\nh = \\frac{a}{b}\n$$"),
    ((100, 400, 900, 500), "table Table Table table", TABLE),
    ((100, 550, 900, 750), "figure Picture Figure image", ""),
    ((100, 775, 500, 800), "figure_caption Caption Caption caption", "Figure 1: The bay"),
    ((100, 900, 500, 925), "page_footnote Footnote Footnote footnote", "At noon."),
]
AS_HTML = {
    "## Tides": "<h2>Tides</h2>",
    PAGE[2][2]: "<p>The <b>spring</b> tide rises by <math>h_0</math>.</p>",
    PAGE[3][2]: '<math display="block">h = \\frac{a}{b}</math>',
    "": '<img alt="A bay at dusk"/><p>A photograph of a bay.</p>',
}


def infinity(request):
    items = [{"bbox": box, "category": labels.split()[0], "text": text} for box, labels, text in PAGE]
    return f"```json\n{json.dumps(items)}\n```"


def dots(request):
    size = [round(side / 28) * 28 for side in request.image.size] * 2
    return json.dumps(
        [
            {"bbox": [round(at * side / 1000) for at, side in zip(box, size, strict=True)]}
            | {"category": labels.split()[1]}
            | ({"text": text} if text else {})
            for box, labels, text in PAGE
        ]
    )


def chandra(request):
    return "\n".join(
        f'<div data-bbox="{" ".join(map(str, box))}" data-label="{labels.split()[2]}">'
        f"{AS_HTML.get(text, text)}</div>"
        for box, labels, text in PAGE
    )


def lighton(request):
    return "\n\n".join(
        f"![{labels.split()[3]}]({','.join(map(str, box))}) "
        + (text.replace("$h_0$", r"\$h_0\$") or "A photograph of a bay.")
        for box, labels, text in PAGE
    )


@pytest.mark.parametrize(
    ("model", "write", "opening", "side", "thinking"),
    [
        ("infly/Infinity-Parser2-Flash", infinity, "\n- Extract layout information", 3300, False),
        ("rednote-hilab/dots.mocr", dots, "<|img|><|imgpad|><|endofimg|>Please output", 2200, None),
        ("datalab-to/chandra-ocr-2", chandra, "OCR this image to HTML, arranged", 2112, None),
        ("lightonai/LightOnOCR-3-4B", lighton, "grounding", 2048, False),
    ],
    ids=["infinity", "dots", "chandra", "lighton"],
)
def test_a_model_is_asked_in_its_way_and_its_regions_become_blocks(
    attach, jobs, model, write, opening, side, thinking
):
    engine, server = attach(lambda request: Raw(write(request)), models=[model])
    answer = engine.submit(jobs[0]).result(60)
    (request,) = server.requests
    assert [part["type"] for part in request.body["messages"][0]["content"]] == ["image_url", "text"]
    assert (request.prompt[: len(opening)], max(request.image.size)) == (opening, side)
    assert request.body.get("chat_template_kwargs", {}).get("enable_thinking") is thinking
    assert answer.outcome == "ok"
    assert answer.text.replace("\\[\n", "\\[").replace("\n\\]", "\\]").split("\n\n") == [
        "## Tides",
        r"The **spring** tide rises by \(h_0\).",
        r"\[h = \frac{a}{b}\]",
        "| Port | Height |\n| --- | --- |\n| Oban | 4.1 |",
        "Figure 1: The bay",
        "At noon.",
    ]
    kinds = ["furniture", "heading", "paragraph", "formula", "table", "caption", "footnote"]
    assert [block.kind for block in answer.regions] == kinds
    assert answer.regions[4].rows == [["Port", "Height"], ["Oban", "4.1"]]
    assert answer.regions[2].box == pytest.approx((61.2, 118.8, 550.8, 198), abs=0.5)


def test_a_box_on_a_turned_image_is_turned_back():
    frame = Frame((1000, 1000), (600, 800), rotation=90)
    assert frame.box([0, 0, 100, 500]) == (0, 720, 300, 800)
    assert {frame.box(corners) for corners in ([5, 5, 1, 9], "1 2 3", None)} == {(0, 0, 0, 0)}


@pytest.mark.parametrize(
    ("answer_format", "raw"),
    [
        ("layout_json", '[{"bbox": [1, 2, 3, 4], "category": "Text", "text": "One."}, {"bbox": [5, 6'),
        ("layout_json", '[{"bbox": [1, 2, 3, 4], "category": "Text", "text": "One.'),
        ("layout_json", '{"layout": [{"category": "Unheard-of", "text": "One."}]}'),
        ("layout_html", '<div data-bbox="1 2 3 4" data-label="Text"><p>One.</p></div><div data-bbox="5 6'),
        ("layout_html", "<p>One.</p>"),
        ("grounding", "![text](1,2,3,4) One.\n![text](5,6"),
        ("grounding", "One."),
    ],
)
def test_a_cut_or_loose_answer_keeps_its_text(answer_format, raw):
    assert parse_answer(raw, answer_format).text == "One."


def test_prose_in_place_of_layout_is_invalid():
    answer = parse_answer("I cannot read this [1].", "layout_json")
    assert (answer.outcome, answer.text) == ("invalid", "I cannot read this [1].")


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        (r"So \$x^2\$ and \$y$ hold.", r"So \(x^2\) and \(y\) hold."),
        (r"From \$5 to \$6, or \$5-\$6.", r"From \$5 to \$6, or \$5-\$6."),
        (r"It costs \$5 if \$n\$ is odd.", r"It costs \$5 if \(n\) is odd."),
        (r"Type `\$x\$`.", r"Type `\$x\$`."),
        ("It goes\n![text+](5,6,7,8) on.", "It goes on."),
    ],
)
def test_lightonocrs_habits_are_mended(written, wanted):
    assert parse_answer(f"![text](1,2,3,4) {written}", "grounding").text == wanted


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("<p>If <math>a<b &amp; c</math>, CO<sub>2</sub></p>", r"If \(a< b & c\), CO<sub>2</sub>"),
        ("<ol><li>High<ul><li>Spring</li></ul></li><li>Low</li></ol>", "1. High\n    - Spring\n2. Low"),
        ('<ol style="list-style-type: none"><li>4. High</li><li>(b) Low</li></ol>', "4. High\n- (b) Low"),
        ("<pre><code>if a &lt; b:\n  go()</code></pre>", "```\nif a < b:\n  go()\n```"),
        ('<p><input type="checkbox" checked/> Yes</p>', "☑ Yes"),
        ("<p>&lt;script&gt;2*3*4</p>", r"&lt;script>2\*3\*4"),
        (
            '<table><tr><td colspan="2"><math>x</math></td></tr><tr><td>a<br/>b</td><td></td></tr>',
            r'<table><tr><td colspan="2">\(x\)</td></tr><tr><td>a b</td><td></td></tr></table>',
        ),
    ],
)
def test_chandras_html_becomes_markdown(written, wanted):
    assert (
        parse_answer(f'<div data-bbox="1 2 3 4" data-label="Text">{written}</div>', "layout_html").text
        == wanted
    )


def test_markup_that_spans_regions_stays_inert():
    raw = json.dumps([{"bbox": [], "text": text} for text in ("```\nopen", "```\n<script>x</script>\n```")])
    assert "<script>" not in parse_answer(raw, "layout_json").text


@pytest.mark.parametrize(
    "region",
    [
        '{{"bbox": [10, {0}, 90, {0}], "category": "List-item", "text": "{1}"}}, ',
        '<div data-bbox="10 {0} 90 {0}" data-label="Section-Header"><p>{1}</p></div>\n',
        "![page_number](10,{0},90,{0}) {1}\n",
    ],
    ids=["json", "html", "grounding"],
)
def test_many_short_regions_are_no_loop_unless_their_words_repeat(region):
    def loops(words):
        watch = LoopWatch(Evidence("key", 612, 792, "trusted"), in_json=True)
        raw = "".join(region.format(3 * row, word) for row, word in enumerate(words))
        return any(watch.feed(raw[at : at + 7]) for at in range(0, len(raw), 7))

    assert not loops(first + second for first in "abcdefghijklmnop" for second in "abcdefghijklmnop")
    assert loops(["Again"] * 256)
    assert loops([""] * 1500)


def test_blocks_keep_the_models_boxes_and_patches_get_the_pages():
    printed = [Block("paragraph", "The tide rises twice a day.", (50, 60, 300, 80))]
    evidence = Evidence("key", 1000, 1000, "trusted", blocks=printed)
    raw = "![header](10,10,90,20) Annals\n![caption](100,500,400,520) The bay at dusk"
    answer = parse_answer(raw, "grounding")
    text = f"{printed[0].text}\n\n{answer.text}"
    settled = Settled(text, Audit("unverified"), "", "vlm", [Span(0, len(text), "vlm")], True)
    blocks = placed_blocks(evidence, settled, printed, False, answer.regions)
    assert [(block.kind, block.box, bool(block.left_out)) for block in blocks] == [
        ("paragraph", (50, 60, 300, 80), False),
        ("caption", (100, 500, 400, 520), False),
        ("furniture", (10, 10, 90, 20), True),
    ]
    assert msgspec.json.decode(msgspec.json.encode(answer), type=type(answer)) == answer
