"""LaTeX into the formula tree, and out again."""

import contextlib
import random

import pytest

from pagereader.math.canonical import canonical
from pagereader.math.parsing import LatexError, parse_latex
from pagereader.math.symbols import ACCENTS, FACES, KNOWN
from pagereader.math.tree import Accent, Fraction, Grid, Root, Row, Scripts, Space, Stack, Symbol, leaves
from pagereader.math.writing import write_latex


@pytest.mark.parametrize(
    "spellings",
    [
        (r"a \le b", r"a\leq{b}", "a ≤ b", r"\(a\;\leqslant\,b\)", r"$$a \le b \tag{3}$$"),
        (r"\left( \dfrac12 \right)^2", r"\Bigl({1 \over 2}\Bigr)²", r"( \frac { 1 } { 2 } ) ^ { 2 }"),
        (r"\sin x", r"\mathrm{sin}\,x", r"\operatorname { s i n } x", r"{\rm sin}\ 𝑥"),
        ("x_a^b", "x^b_a", "{x}^{b}{}_{a}"),
        ("f'(x)", r"f^{\prime}(x)", "f′(x)", "f^{'}(x)"),
        (r"\mathring{A} \triangleq \hat\imath", r"\overset{\circ}{A} \stackrel{\Delta}{=} \hat{i}"),
        (r"a \lll \text{“b”}", 'a <<< "b"'),
        (r"x \neq y", r"x \not= y", "x ≠ y"),
        (r"\mathbb{R}^n", "ℝ^n", r"{\Bbb R}^n"),
        (r"\binom{n}{k}", r"{n \choose k}", r"\left(\begin{array}{c} n \\ k \\ \end{array}\right)"),
        (r"\max_x f", r"\underset{x}{\max} f", r"\operatorname*{max}\limits_x f"),
        (r"1, \dots, n", "1,...,n", r"1,\cdots,n"),
        (r"\begin{align*} a &= b \\[2pt] &= c \end{align*}", r"\begin{split}a&=b\\&=c\end{split}", "a=b=c"),
        (
            r"\begin{cases} 1 & \text{if $x>0$} \\ 0 & \text{else} \end{cases}",
            r"\left\{\begin{array}{ll} 1 & \mbox{if } x>0 \\ 0 & {\rm else} \end{array}\right.",
        ),
    ],
)
def test_spellings_of_one_formula_are_equal(spellings: tuple[str, ...]) -> None:
    assert len({parse_latex(latex) for latex in spellings}) == 1


def test_different_formulas_differ() -> None:
    formulas = [
        r"x^2+1",
        r"x^2-1",
        r"x^3+1",
        r"x_2+1",
        r"x^{2+1}",
        r"x2+1",
        r"\frac{x}{2}+1",
        r"\frac{2}{x}+1",
        r"\frac{x}{2+1}",
        r"\sqrt{x}+1",
        r"\sqrt{x+1}",
        r"\hat{x}+1",
        r"\bar{x}+1",
        r"\mathbf{x}+1",
        r"x+1",
        r"\begin{pmatrix}a&b\end{pmatrix}",
        r"\begin{pmatrix}a\\b\end{pmatrix}",
    ]
    assert len(set(map(parse_latex, formulas))) == len(formulas)


@pytest.mark.parametrize(
    ("latex", "message"),
    [
        (r"\frac{a}{b", "} is missing"),
        ("a}", "} is out of place"),
        ("x^", "an argument is missing"),
        (r"\left( x", r"\\right is missing"),
        (r"\begin{cases} x \end{matrix}", "out of place"),
        (r"\mymacro x", r"\\mymacro is unknown"),
        ("{" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_what_does_not_parse_says_why(latex: str, message: str) -> None:
    with pytest.raises(LatexError, match=message):
        parse_latex(latex)


def test_leaves_say_where_each_symbol_stands() -> None:
    assert [(path, symbol.text) for path, symbol in leaves(parse_latex(r"-\frac{a^2}{b}"))] == [
        ((), "−"), (("numerator",), "a"), (("numerator", "superscript"), "2"), (("denominator",), "b"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    "latex",
    [r"f'(x) = -\frac{a + b}{2}", r"\sum_{i=1}^n\mathbf{x}_i \in \mathbb{R}", r"\binom{n}{k}, \sqrt[3]{x}"],
)
def test_usual_latex_is_written_as_it_was(latex: str) -> None:
    assert write_latex(parse_latex(latex)) == latex


SIGNS = sorted(KNOWN - {"′"})


def random_row(chance: random.Random, depth: int) -> Row:
    def inner() -> Row:
        return random_row(chance, depth - 1)

    def matrix() -> Row:
        grid = Grid(((inner(), inner()), (inner(), inner())), chance.choice(["cc", "ll", "aligned"]))
        opening, closing = chance.choice(["()", "[]", "{}", "||"])
        return Symbol(opening, height=5), grid, Symbol(closing, height=5)

    flat = [
        lambda: (Symbol(chance.choice(SIGNS)),),
        lambda: (Symbol(chance.choice("abxyR12"), chance.choice(["", "", *FACES])),),
        lambda: (Symbol("x"), Space(chance.randrange(3)), Symbol(chance.choice("()[]|"), height=2)),
    ]
    nested = [
        lambda: (Symbol("y"), Scripts(inner(), chance.choice([(), (Symbol("′"),), inner()]))),
        lambda: (Fraction(inner(), inner(), chance.random() < 0.5),),
        lambda: (Root(inner(), chance.choice([(), inner()])),),
        lambda: (Accent(chance.choice(sorted(ACCENTS)), inner()),),
        lambda: (Stack((Symbol(chance.choice("=⟶")),), inner(), inner()),),
        matrix,
    ]
    return sum((chance.choice(flat + nested * (depth > 0))() for _ in range(chance.randint(1, 3))), ())


def test_any_tree_survives_being_written_and_parsed() -> None:
    chance = random.Random(14)
    for _ in range(400):
        row = random_row(chance, 2)
        assert parse_latex(write_latex(row)) == canonical(row), write_latex(row)


def test_damaged_latex_parses_or_raises_the_one_error() -> None:
    chance, parsed = random.Random(15), 0
    for _ in range(400):
        latex = write_latex(random_row(chance, 2))
        cut = chance.randrange(len(latex))
        with contextlib.suppress(LatexError):
            parse_latex(latex[:cut] + chance.choice("\\{}^_&[") + latex[cut + chance.randrange(6) :])
            parsed += 1
    assert 0 < parsed < 400


def test_functions_that_follow_one_another_keep_their_names() -> None:
    names = tuple(Symbol(letter, "upright") for letter in "loglog")
    assert write_latex((*names, Symbol("n"))) == r"\log\log n"
