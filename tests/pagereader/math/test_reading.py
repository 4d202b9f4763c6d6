"""Formulas from the glyphs of PDFs that Typst sets, and of some that imitate TeX's and Chromium's."""

import io
import random
import re
from pathlib import Path

import pytest
import typst
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject, read_object

from pagereader.evidence import Evidence
from pagereader.markdown.writing import write_markdown
from pagereader.math.parsing import parse_latex
from tests.support.drawn_pages import evidence_of, text, write

PROSE = (
    "The same argument shows that the following quantity is bounded on every compact subset of the domain."
)
DISPLAYS = {
    "x = (-b plus.minus sqrt(b^2 - 4 a c)) / (2 a)": r"x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}",
    "sum_(i=1)^n x_i^2 <= integral_0^oo e^(-t^2) d t": r"\sum_{i=1}^n x_i^2 \le \int_0^\infty e^{-t^2} dt",
    "lim_(x -> 0) (sin x) / x != root(3, y)": r"\lim_{x \to 0} \frac{\sin x}{x} \ne \sqrt[3]{y}",
    "A = mat(1, 0; a, b) binom(n, k)": r"A = \begin{pmatrix} 1 & 0 \\ a & b \end{pmatrix} \binom{n}{k}",
    'f(x) = cases(1 "if" x > 0, 0)': r"f(x) = \begin{cases} 1 \text{if} x > 0 \\ 0 \end{cases}",
    "hat(a) + overline(x y) in bb(R) cal(F)": r"\hat{a} + \overline{xy} \in \mathbb{R} \mathcal{F}",
    "attach(e', tr: 2) = a^2 / b^2 - 1": r"e'^2 = \frac{a^2}{b^2} - 1",
    "T^(underline(a))_(i j) = 2": r"T^{\underline{a}}_{ij} = 2",
    "limits(g)^((0)) + limits(E)_k = h": r"\overset{(0)}{g} + \underset{k}{E} = h",
    "D^(a_1)_(b c) = 3": r"D^{a_1}_{bc} = 3",
    "limits(underline(lim))_n a_n = 4": r"\varliminf_n a_n = 4",
    "u_(n_k) = 1 / (1 + 1 / z)": r"u_{n_k} = \frac{1}{1 + \frac{1}{z}}",
}


def typeset(folder: Path, source: str) -> Evidence:
    (folder / "page.typ").write_text(source, encoding="utf-8")
    typst.compile(folder / "page.typ", output=folder / "page.pdf", ignore_system_fonts=True)
    return evidence_of(folder / "page.pdf")


@pytest.fixture(scope="module")
def displays(tmp_path_factory: pytest.TempPathFactory) -> Evidence:
    source = "#set page(height: auto)\n" + "".join(f"{PROSE} $ {each} $\n" for each in DISPLAYS)
    return typeset(tmp_path_factory.mktemp("math"), source)


@pytest.mark.parametrize("number", range(len(DISPLAYS)))
def test_a_display_is_read_as_its_source(displays: Evidence, number: int) -> None:
    written = [block.text for block in displays.blocks if block.kind == "formula"]
    assert parse_latex(written[number]) == parse_latex(list(DISPLAYS.values())[number])


def test_a_page_of_sure_formulas_raises_no_doubt(displays: Evidence) -> None:
    assert [formula.is_sure for formula in displays.formulas] == [True] * len(DISPLAYS)
    assert displays.all_doubts == []


def test_aligned_lines_are_one_formula_with_its_number(tmp_path: Path) -> None:
    page = typeset(tmp_path, f'#set math.equation(numbering: "(1)")\n{PROSE} $ a &= b + c \\ &= d $ {PROSE}')
    assert page.blocks[1].text == r"\[\begin{aligned} a & = b + c \\ & = d \end{aligned}\] (1)"


def test_inline_formulas_have_the_right_bounds(tmp_path: Path) -> None:
    page = typeset(
        tmp_path,
        "= The space $L^2$\n"
        r"The quantity $sum_i x_i$ and the value $-y$ (see $z_0$) cost \$5 or \$10, in H₂O"
        " with IFN$gamma$."
        f"\n\n{PROSE}\n\n#table(columns: 2, [Name], [Value], [Slope], $a / b$, [Offset], $c^2$)",
    )
    markdown = write_markdown(page.blocks)
    assert r"# The space \(L^2\)" in markdown
    assert (
        r"The quantity \(\sum_ix_i\) and the value \(-y\) (see \(z_0\)) cost $5 or $10, in H₂O with IFN"
        in markdown
    )
    assert r"| Slope | \(\frac{a}{b}\) |" in markdown
    assert len(page.formulas) == 6
    assert not any("\\" in line.text for block in page.blocks for line in block.lines)


def test_a_word_between_quads_stays_in_its_formula(tmp_path: Path) -> None:
    page = typeset(tmp_path, f'We have $a = 1 quad "and" quad b = 2$ and $c$ for $""_2 F = x$ here. {PROSE}')
    assert [formula.latex for formula in page.formulas] == [
        r"a = 1 \quad \mathrm{and} \quad b = 2",
        "c",
        "{}_2F = x",
    ]


def test_a_sign_is_known_by_its_shape_where_the_map_confuses_it(tmp_path: Path) -> None:
    typeset(tmp_path, f"{PROSE} $ upright(epsilon) <<< x + upright(epsilon.alt) >> y $ {PROSE}")
    writer = PdfWriter(clone_from=tmp_path / "page.pdf")
    swaps = {b"<03B5>": b"<03F5>", b"<03F5>": b"<03B5>", b"<22D8>": b"<226A>"}
    for font in writer.pages[0]["/Resources"]["/Font"].values():
        stream = font["/ToUnicode"].get_object()
        stream.set_data(re.sub(b"|".join(swaps), lambda found: swaps[found[0]], stream.get_data()))
    writer.write(tmp_path / "confused.pdf")
    [formula] = evidence_of(tmp_path / "confused.pdf").formulas
    assert formula.text.replace(" ", "") == "ϵ≪𝑥+ε≫𝑦"
    assert (formula.latex, formula.is_sure) == (r"\varepsilon \lll x + \epsilon \gg y", True)


def test_a_letter_of_an_italic_heading_is_no_variable(tmp_path: Path) -> None:
    page = typeset(tmp_path, f"_C. Datasets_\n\n{PROSE} It is $alpha + beta$ in all.")
    assert [formula.latex for formula in page.formulas] == [r"\alpha + \beta"]


def test_the_rule_under_a_spanning_head_is_no_fraction_bar(tmp_path: Path) -> None:
    page = typeset(
        tmp_path,
        f"{PROSE} It is $x$ in all.\n#table(columns: 2, stroke: none, inset: (x: 0pt), column-gutter: 1em,"
        " align: center, table.cell(colspan: 2)[Rate], table.hline(), [10%], [20%], [Loss $arrow.b$], [7.5])",
    )
    assert [formula.latex for formula in page.formulas] == ["x"]


def test_heads_in_small_print_are_no_scripts_of_the_first(tmp_path: Path) -> None:
    heads = " #h(2em) ".join(f"{name}$arrow.b$" for name in ("Error", "Jerk", "Span"))
    page = typeset(tmp_path, f"{PROSE} It is $x$.\n\nMethod #h(2em) #text(8pt, baseline: 0.4pt)[{heads}]")
    assert [formula.latex for formula in page.formulas] == ["x"]


def test_a_formula_that_a_line_break_cuts_is_one(tmp_path: Path) -> None:
    page = typeset(tmp_path, f"{PROSE} We have $a = f(b +$ \\ $1)$ in all cases that we have seen.")
    assert r"We have \(a = f(b + 1)\)" in write_markdown(page.blocks)
    assert page.all_doubts == []


def test_small_print_is_told_by_its_type_and_not_by_its_ink(tmp_path: Path) -> None:
    page = typeset(tmp_path, f"{PROSE} $ u = v $ {PROSE} #text(7pt)[$ T(2) = 2 $] {PROSE}")
    assert [formula.is_small for formula in page.formulas] == [False, True]


@pytest.mark.parametrize(
    "formula",
    [
        "x + ☃ = y",
        "x + #box(line(length: 1em)) = y",
        "x + a#h(-0.45em)m = y",
        "x^(a b c d)#h(-1.6em) (+) = y",
    ],
    ids=["unknown sign", "stray rule", "overprint", "label over several signs"],
)
def test_what_is_left_over_keeps_the_hazard(tmp_path: Path, formula: str) -> None:
    page = typeset(tmp_path, f"{PROSE} $ {formula} $ {PROSE}")
    assert "display_math" in page.hazards


def test_scattered_glyphs_and_rules_are_read_without_an_error(tmp_path: Path) -> None:
    chance = random.Random(14)
    marks = [
        *"xy2=+|.,∑∫→⎛⎝",
        r"\(",
        r"\)",
        r"\√",
        r"\^",
        "hat(a)",
        "a/b",
        "x_i^2",
        "#line(length: 8pt)",
        "lr((a/b))",
        "lim",
    ]
    placed = (
        f"#place(dx: {chance.uniform(0, 150)}pt, dy: {chance.randrange(0, 90, 3)}pt,"
        f" text({chance.choice((6, 8, 11))}pt, ${mark}$))"
        for mark in chance.choices(marks, k=200)
    )
    page = typeset(tmp_path, "\n".join(placed))
    assert page.hazards
    assert not any(sign >= "\U00100000" for sign in write_markdown(page.blocks))


def drawn(path: Path, content: str, **fonts: str) -> Evidence:
    """`fonts` are the entries of each font's dictionary."""
    writer = PdfWriter()
    page = writer.add_blank_page(612, 792)
    entries = {
        NameObject(f"/{name}"): pdf_object(f"<< /Type /Font /Subtype /Type1 {own} >>")
        for name, own in fonts.items()
    }
    page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): DictionaryObject(entries)})
    stream = ContentStream(None, None)
    stream.set_data(content.encode("latin-1"))
    page.replace_contents(stream)
    writer.write(path)
    return evidence_of(path)


def pdf_object(source: str) -> DictionaryObject:
    return read_object(io.BytesIO(source.encode()), None)


def test_tex_symbols_with_no_unicode_map_are_known_by_their_slots(tmp_path: Path) -> None:
    page = drawn(
        tmp_path / "tex.pdf",
        f"BT /T 10 Tf 72 700 Td ({PROSE}) Tj 0 -12 Td (It holds for ) Tj /S 10 Tf (h) Tj /M 10 Tf (x) Tj"
        " /S 10 Tf (i) Tj /T 10 Tf ( and for all of the others.) Tj ET",
        T="/BaseFont /Times-Roman",
        M="/BaseFont /CMMI10",
        S="/BaseFont /CMSY10",
    )
    assert r"It holds for \(\langle x\rangle\) and" in write_markdown(page.blocks)


def test_an_equals_sign_in_computer_modern_shows_a_formula_in_times(tmp_path: Path) -> None:
    page = drawn(
        tmp_path / "times.pdf",
        f"BT /T 10 Tf 72 700 Td ({PROSE}) Tj 0 -12 Td (It holds for ) Tj /I 10 Tf (x) Tj"
        " /R 10 Tf ( = ) Tj /I 10 Tf (y) Tj /T 10 Tf ( and for all of the others.) Tj ET",
        T="/BaseFont /Times-Roman",
        I="/BaseFont /Times-Italic",
        R="/BaseFont /CMR10",
    )
    assert r"It holds for \(x = y\) and" in write_markdown(page.blocks)


@pytest.mark.parametrize(
    ("font", "codes", "signs"),
    [
        (
            "/BaseFont /ABCDEF+Universal-GreekwithMathPi /Encoding << /Differences [53 /H11006 /H9262] >>",
            "56",
            "±μ",
        ),
        ("/BaseFont /AdvP4C4E74 /Encoding << /Differences [65 /C0 /onequarter] >>", "AB", "−="),
        ("/BaseFont /AdvP4C4E51", ":;<", ".,<"),
        ("/BaseFont /AdvPSMP13", "lv", "μχ"),
        ("/BaseFont /TeX-tipa10", "S", "\ufffd"),
        ("/BaseFont /AdvPS4721B4", "b", "\ufffd"),
    ],
)
def test_a_journals_signs_are_not_the_characters_at_their_codes(
    tmp_path: Path, font: str, codes: str, signs: str
) -> None:
    content = f"BT /T 10 Tf 72 700 Td ({PROSE}) Tj 0 -12 Td (It is 3) Tj /S 10 Tf ({codes}) Tj"
    content += " /T 10 Tf (4 in all.) Tj ET"
    widths = f"/FirstChar 32 /LastChar 126 /Widths [{'600 ' * 95}]"
    page = drawn(tmp_path / "journal.pdf", content, T="/BaseFont /Times-Roman", S=f"{font} {widths}")
    assert f"It is 3{signs}4 in all." in write_markdown(page.blocks)


def test_code_with_a_star_from_a_math_font_is_no_formula(tmp_path: Path) -> None:
    page = typeset(tmp_path, f"{PROSE} It is $x$ in all.\n\n`Z = rho`$*$`Z(-1) + EPS;` $arrow.l.hook$")
    assert [formula.latex for formula in page.formulas] == ["x"]


def test_a_logo_at_the_code_of_a_letter_is_not_that_letter(tmp_path: Path) -> None:
    page = drawn(
        tmp_path / "logo.pdf",
        f"BT /T 10 Tf 72 700 Td ({PROSE}) Tj /L 36 Tf 300 -300 Td (a) Tj ET",
        T="/BaseFont /Times-Roman",
        L="/BaseFont /Acme /FirstChar 97 /LastChar 97 /Widths [2800]",
    )
    assert write_markdown(page.blocks) == PROSE
    assert page.doubts == ["the PDF does not say which characters some glyphs are"]


def test_the_tag_of_a_subset_font_names_no_style(tmp_path: Path) -> None:
    content = f"BT /T 10 Tf 72 700 Td ({PROSE} ) Tj /S 10 Tf (It is very plain indeed.) Tj ET"
    page = drawn(tmp_path / "tag.pdf", content, T="/BaseFont /Times-Roman", S="/BaseFont /CMBXYZ+Acme")
    assert "*" not in write_markdown(page.blocks)


def test_a_non_joiner_with_no_width_is_kept(tmp_path: Path) -> None:
    page = drawn(
        tmp_path / "joiner.pdf",
        "BT /T 10 Tf 72 700 Td (Auf) Tj /Span <</ActualText <FEFF200C>>> BDC /Z 10 Tf ( ) Tj EMC"
        " /T 10 Tf (lage) Tj ET",
        T="/BaseFont /Times-Roman",
        Z="/BaseFont /Acme /FirstChar 32 /LastChar 32 /Widths [0]",
    )
    assert write_markdown(page.blocks) == "Auf\u200clage"


def test_doubled_single_quotes_are_double_quotes(tmp_path: Path) -> None:
    write(tmp_path / "quotes.pdf", text(["They call it ‘‘noise’’ here."]))
    assert write_markdown(evidence_of(tmp_path / "quotes.pdf").blocks) == "They call it “noise” here."


def test_a_title_does_not_take_the_line_under_it_for_its_label(tmp_path: Path) -> None:
    source = f"#set par(leading: 5pt)\n#text(14pt)[Theorem] \\ $a^2 = b^2 + c^2 + d^2 + e^2$\n\n{PROSE}"
    assert [each.latex for each in typeset(tmp_path, source).formulas] == ["a^2 = b^2 + c^2 + d^2 + e^2"]


def test_a_bullet_is_no_part_of_the_formula_after_it(tmp_path: Path) -> None:
    page = typeset(tmp_path, f"{PROSE}\n\n$▶$ $x + y = 1$ holds for all of them. {PROSE}")
    assert [formula.latex for formula in page.formulas] == ["x + y = 1"]


def test_slanted_code_is_no_formula(tmp_path: Path) -> None:
    code = text(["> N <- length(x) = 3"], 400, font="Courier-Oblique")
    sign = text(["φ"], 300, font="Symbol"), text(["∑"], 280, font="Symbol")
    page = evidence_of(write(tmp_path / "a.pdf", text([PROSE[:60]] * 4), code, *sign))
    assert "> N <- length(x) = 3" in write_markdown(page.blocks)
