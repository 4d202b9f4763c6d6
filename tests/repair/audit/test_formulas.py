"""Any engine's LaTeX against the formulas that the page's glyphs spell."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from pagereader.runs import Formula
from repair.audit.formula_edits import mend_latex
from repair.audit.standing import UNCHECKED_FORMULA
from tests.repair.pages import FIRST, SECOND, THIRD, check, page, run_cascade

INLINE = r"\(h_0 \le 2.5\)"
DISPLAY = r"\[h(t) = \frac{a^2 - b}{2} \sin(\omega t) + h_0 \tag{3}\]"
LEAD = rf"The height at rest is {INLINE}, and with \(t\) in hours the water follows this law:"
PAGE = page(FIRST, LEAD, ("formula", DISPLAY), SECOND, THIRD)
TEXT = "\n\n".join([FIRST, LEAD, DISPLAY, SECOND, THIRD])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (INLINE, r"$h_{0}\leq 2.5$"),
        (INLINE, "*h*₀ ≤ 2.5"),
        (INLINE, r"h<sub>0</sub> \(\le\) 2.5"),
        (f"{INLINE},", r"\(h_0 \le 2.5,\)"),
        (r"\(t\)", "t"),
        (DISPLAY, r"$$h \left( t \right) = { \dfrac { a ^ { 2 } - b } 2 } \mathrm{sin}(ω t)+h_{0}$$"),
        (r" \tag{3}\]", r"\] (3)"),
        (r"\tag{3}", r"\qquad (3)"),
        (r" + h_0 \tag{3}\]", "\\]\n\n\\[+ h_0\\]"),
        (DISPLAY, "\\[\nh(t) = \\frac{a^2 - b}{2} \\sin(\\omega t) + h_0\n\\]"),
        ("140 metres", r"\(140\) metres"),
    ],
)
def test_another_spelling_is_verified(old, new):
    audit = check(PAGE, TEXT.replace(old, new))
    assert (audit.status, audit.reason) == ("verified", None)


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("- b", "+ b", "has “+” in a numerator where the page has “−” in a numerator"),
        ("a^2", "a^3", "has “3” in a superscript in a numerator where the page has “2”"),
        ("a^2", "a_2", "“2” in a subscript"),
        ("{a^2 - b}{2}", "{2}{a^2 - b}", "has “2” in a numerator where the page has “a”"),
        (r"\le", r"\ge", "has “≥” where the page has “≤”"),
        ("2.5", "25", "has “5” where the page has “.”"),
        (r"\(t\)", r"\(s\)", "has “s” where the page has “t”"),
        (INLINE, "h0 ≤ 2.5", "has “0” where the page has “0” in a subscript"),
        (f" {INLINE}", "", "is missing"),
        (f"\n\n{DISPLAY}", "", "is missing"),
    ],
)
def test_a_wrong_or_lost_formula_is_located_and_mended_with_no_engine(old, new, says):
    [finding] = check(PAGE, TEXT.replace(old, new)).findings
    assert says in finding.message and finding.box
    settled, called = run_cascade(PAGE, TEXT.replace(old, new), {"vlm:test": []})
    assert (settled.text, settled.audit.status, called) == (TEXT, "verified", [])


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("} - b", "} + b"),
        ("{ 2 } -", "{ 3 } -"),
        ("^ {", "_ {"),
        (r"\omega", "w"),
        (" - b", ""),
        ("_0", "_0^2"),
    ],
)
def test_a_mend_keeps_the_texts_own_spelling(right, wrong):
    own = r"$$h\left(t\right)={\dfrac{a ^ { 2 } - b}2}\,\mathrm{sin}\bigl(\omega t\bigr)+h_0, \qquad (3)$$"
    settled, _ = run_cascade(PAGE, TEXT.replace(DISPLAY, own.replace(right, wrong)))
    assert settled.text.replace(" ", "") == TEXT.replace(DISPLAY, own).replace(" ", "")


def test_a_mend_leaves_what_the_glyphs_do_not_settle():
    written = r"\(\hat{\epsilon} + \mathbf{x} = \frac{b}{a^2}\)"
    mended = mend_latex(written, r"\(\varepsilon - x = \frac{a^2}{b}\)")
    assert mended == r"\(\hat{\epsilon} - \mathbf{x} = \frac{a^2}{b}\)"


def test_a_command_that_becomes_a_script_gets_braces():
    assert mend_latex("$B_q + 1$", r"\(B_{\sqrt{p}} + 1\)") == r"$B_{\sqrt{p}} + 1$"


def test_a_lost_label_comes_back_with_its_brace():
    printed = r"\[\underbrace{M(2)}_{\text{two disks}} = 3\]"
    assert mend_latex("$$M(2) = 3$$", printed) == printed


def test_a_formula_with_too_many_faults_to_try_is_replaced_whole(monkeypatch):
    monkeypatch.setattr("repair.audit.formula_edits.MAX_PARSED", 1000)
    written, printed = (rf"\({' + '.join([term] * 20)}\)" for term in ("x_{1}", "y_2"))
    assert mend_latex(written, printed) == printed


def test_a_lost_passage_comes_back_with_its_formulas():
    assert run_cascade(PAGE, "\n\n".join([FIRST, SECOND, THIRD]))[0].text == TEXT


def test_a_lost_word_beside_a_formula_is_still_found():
    assert run_cascade(PAGE, TEXT.replace("rest is", "rest is not"))[0].text == TEXT


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        (r"\omega", r"\myfrequency", "the command \\myfrequency is unknown"),
        (THIRD, f"\\[E = mc^2\\]\n\n{THIRD}", "do not bear out the formula"),
    ],
)
def test_what_cannot_be_checked_stays_and_is_a_doubt(old, new, says):
    audit = check(PAGE, TEXT.replace(old, new))
    assert audit.status == "unverified" and says in audit.doubt


def test_a_formula_is_never_cut_to_the_part_that_the_reader_put_together():
    evidence = page(FIRST, r"It holds that \(a + b\) x y for all tides.", hazards=["inline_math"])
    evidence.formulas = [Formula("a + b", "a + b", (0, 0, 9, 9), is_sure=True)]
    audit = check(evidence, f"{FIRST}\n\nIt holds that \\(a + b \\frac{{x}}{{y}}\\) for all tides.")
    assert (audit.findings, audit.doubt) == ([], UNCHECKED_FORMULA)


@pytest.mark.parametrize(
    ("printed", "written"),
    [
        (r"\[s = n(2)(3)\]", "\\[\ns = n(2)(3)\n\\]"),
        (r"Count \(1, 2, \ldots, n\) ships.", r"Count 1, 2, . . . , \(n\) ships."),
        (r"They write \(\vdots\) for more.", "They write : for more."),
        (
            "\\[a + b\\]\n\n+ 3 c\n\n\\[+ d\\]",
            r"\[\begin{array}{cc} a & + b \\ + & 3 \cdot c + d \end{array}\]",
        ),
    ],
)
def test_a_formula_that_is_as_good_as_the_readers_is_left_alone(printed, written):
    evidence = page(FIRST, *printed.split("\n\n"), SECOND)
    assert check(evidence, f"{FIRST}\n\n{written}\n\n{SECOND}").findings == []


def test_a_formula_that_labels_a_drawing_is_not_put_in():
    evidence = page(FIRST, ("formula", r"\[T(2) = 2\]"), SECOND)
    evidence.formulas = [Formula("T(2) = 2", "T(2) = 2", (0, 0, 9, 9), True, is_display=True, is_small=True)]
    assert check(evidence, f"{FIRST}\n\n{SECOND}").findings == []


def test_a_guess_of_the_reader_mends_nothing():
    evidence = replace(PAGE, hazards=["display_math"])
    audit = check(evidence, TEXT.replace("a^2", "a_2"))
    assert (audit.findings, audit.doubt) == ([], UNCHECKED_FORMULA)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.data())
def test_any_changed_symbol_of_a_formula_denies_verified(data):
    start = TEXT.index(DISPLAY) + 2
    at = data.draw(st.integers(start, TEXT.index(r" \tag") - 1).filter(lambda at: TEXT[at] != " "))
    changed = TEXT[:at] + data.draw(st.sampled_from("7z<")) + TEXT[at + 1 :]
    assert check(PAGE, changed).status != "verified"


@pytest.mark.parametrize("new", [r"\mathbf{a}^2 - b", r"\hat{a}^2 - b"])
def test_a_difference_that_the_reader_may_have_caused_is_only_a_doubt(new):
    audit = check(PAGE, TEXT.replace("a^2 - b", new))
    assert audit.status == "unverified" and "do not bear out" in audit.doubt
