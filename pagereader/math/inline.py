"""Which stretches of a line of text are formulas."""

from itertools import takewhile
from statistics import median
from typing import Literal

from pagereader.math.atoms import TOUCHING
from pagereader.math.rows import QUAD, AtomLine, Term
from pagereader.math.symbols import (
    BARS,
    BINARY,
    CLOSING,
    DELIMITERS,
    FUNCTIONS,
    OPENING,
    OPERATORS,
    RELATIONS,
    SHORT_WORDS,
    bracket_depth,
)
from pagereader.math.tree import Accent, Stack, Symbol
from pagereader.scripts import BULLETS

Kind = Literal["variable", "sign", "name", "number", "word", "break"]
"""A `number` is also a bracket or a stop. No formula inside a line crosses a `break`."""

BREAKS = frozenset("-–—‐'’‘“”\"„«»•§¶©")
NOTE_MARKS = frozenset("∗†‡⋆,")
STOPS = frozenset(".,;:?")
OPERATIONS = (RELATIONS | BINARY | OPERATORS) - {":"}
# A formula's next line may begin with a dot or a box, and a tick is a table's cell as often as a bullet.
ITEM_MARKS = frozenset(BULLETS) - set("·◦∙□✓✔")
SPACED_SIGNS = OPERATIONS | BARS
THIN = 0.2  # Ems. No space between words is as narrow.
LONGEST_BRACKET = 8  # Clusters.


class Cluster:
    """Terms with no space between them."""

    def __init__(self, first: int) -> None:
        self.first, self.stop = first, first
        self.kinds: set[Kind] = set()
        self.depth = 0

    @property
    def is_prose(self) -> bool:
        return "break" in self.kinds or ("word" in self.kinds and "variable" not in self.kinds)


def _is_code(line: AtomLine) -> bool:
    """Whether most of its letters are a typewriter's. Code takes a star or a wrap's arrow from TeX."""
    faces = [atom.face for atom in line.atoms if atom.text.isalpha()]
    return 2 * faces.count("typewriter") > max(len(faces), 2) and not any(
        atom.text in RELATIONS and not atom.text.isascii() and atom.text not in "↩↪" for atom in line.atoms
    )


class ProseLine:
    """A line, with the `spans` of its terms that are formulas."""

    def __init__(self, line: AtomLine, italics_are_variables: bool) -> None:
        self.line, self.terms, self.size = line, line.terms(), line.main.size
        words = [term.base for term in self.terms if len(term.base.text) > 3 or term.base.text in SHORT_WORDS]
        self._in_italics = sum(word.is_italic for word in words) > len(words) / 2 > 0
        self._italics_are_variables = italics_are_variables
        self.spans: list[range] = []
        self._kinds: list[Kind] = []
        self.words = sum(len(word.text) > 1 for word in words)
        """How many stand outside `spans`."""
        self._in_bold = 2 * sum(word.face == "bold" for word in words) > len(words)
        signs = (
            atom.is_math or atom.text == "=" or (atom.is_italic and italics_are_variables)
            for atom in line.atoms
        )
        if any(signs) and not _is_code(line):
            self._find_spans()

    def _find_spans(self) -> None:
        self._kinds = [self._kind(term) for term in self.terms]
        clusters = self._clusters()
        spaces = [
            self._gap(cluster.first)
            for place, cluster in enumerate(clusters[1:])
            if cluster.is_prose and clusters[place].is_prose
        ]
        self._thin = max(min(0.8 * median([gap for gap in spaces if gap > TOUCHING] or [0]), 0.3), THIN)
        first = depth = 0
        for place, cluster in enumerate(clusters):
            depth = max(depth + cluster.depth, 0)
            is_linked = self._is_link(clusters, place) or self._is_link(clusters, place + 1)
            if place + 1 == len(clusters) or not (is_linked or self._goes_on(clusters, first, place, depth)):
                if span := self._trimmed(clusters[first].first, cluster.stop):
                    self.spans.append(span)
                first, depth = place + 1, 0
        inside = {place for span in self.spans for place in span}
        self.words = sum(
            kind in ("word", "break") and place not in inside and self.terms[place].base.text not in BREAKS
            for place, kind in enumerate(self._kinds)
        )

    def _gap(self, place: int) -> float:
        """Before a term, in ems."""
        return (self.terms[place].left - self.terms[place - 1].right) / self.size

    def _kind(self, term: Term) -> Kind:
        atom, text = term.base, term.base.text
        scripts = [script for script in term.atoms[1:] if script.text not in NOTE_MARKS]
        has_variable = any(
            (script.is_math or (script.is_italic and not atom.is_italic))
            and script.text not in BINARY
            and script.text not in STOPS
            for script in scripts
        )
        if text in BREAKS and not (text == "•" and scripts):
            return "break"
        if term is self.terms[0] and text in ITEM_MARKS and not scripts:
            return "break"
        if text in ("↑", "↓") and self._ends_a_heading(self.terms.index(term)):
            return "break"
        if self._in_italics and len(text) > 2 and text in SHORT_WORDS:
            return "break"  # The tail of an italic f hides the space before it.
        if text in OPERATIONS or (text == ":" and self._gap(self.terms.index(term)) > THIN):
            return "sign"
        if text in FUNCTIONS or text == "mod":
            return "name"
        if not (text.isalpha() or text == "") and (text.isascii() or text in DELIMITERS or text in "…✓°"):
            has_power = any(script.is_math and script.text not in "±." for script in scripts) and (
                text.isdigit() or text in CLOSING
            )
            return (
                "variable"
                if has_power or (has_variable and text not in STOPS and text not in OPENING)
                else "number"
            )
        if atom.is_math or has_variable:
            return "variable"
        return "variable" if self._is_lettered_variable(term) else "word"

    def _ends_a_heading(self, place: int) -> bool:
        """As the arrow does that says which way a table's column is better."""
        is_last = place + 1 == len(self.terms) or self._gap(place + 1) > QUAD / 2
        return len(self.terms[place].atoms) == 1 and (is_last or self.terms[place + 1].base.text == ")")

    def _is_lettered_variable(self, term: Term) -> bool:
        """A letter or two in the italics of the text, or a bold letter."""
        if len(term.base.text) > 3:
            return (
                term.base.is_italic
                and self._italics_are_variables
                and len(term.atoms) > 1
                and not self._in_italics
            )
        atom, first, place = term.base, term.base.row[0], self.terms.index(term)
        beside = [other.base for other in self.terms[max(place - 1, 0) : place + 2]]
        if not atom.is_italic:
            first = first.body[0] if isinstance(first, Accent) else first
            if not (isinstance(first, Symbol) and first.face == "bold"):
                return False
            is_called = any(other.text == "(" and 0 <= other.left - atom.left < self.size for other in beside)
            is_marked = len(atom.text) < 2 and (len(term.atoms) > 1 or not atom.text or is_called)
            return not self._in_bold and (is_marked or any(other.text in SPACED_SIGNS for other in beside))
        if not self._italics_are_variables:
            return False
        if self._in_italics or any(other.is_italic and len(other.text) > 3 for other in beside):
            after = "".join(other.base.text[:1] for other in self.terms[place + 1 : place + 3])
            is_initial = atom.text.isupper() and after[:1] == "." and after[1:].isupper()
            return len(term.atoms) > 1 or (len(atom.text) == 1 and atom.text not in "aAI" and not is_initial)
        return len(atom.text) < 2 or (len(atom.text) < 4 and atom.text not in SHORT_WORDS)

    def _clusters(self) -> list[Cluster]:
        clusters: list[Cluster] = []
        for place, (term, kind) in enumerate(zip(self.terms, self._kinds, strict=True)):
            if not place or self._gap(place) > TOUCHING or "break" in (kind, self._kinds[place - 1]):
                clusters.append(Cluster(place))
            cluster = clusters[-1]
            cluster.stop += 1
            cluster.kinds.add(kind)
            cluster.depth += bracket_depth([term.base.text])
        return clusters

    def _goes_on(self, clusters: list[Cluster], first: int, place: int, depth: int) -> bool:
        """Whether the next cluster joins the stretch from `first`, which has `depth` open brackets."""
        one, other = clusters[place : place + 2]
        last, head = self.terms[other.first - 1].base, self.terms[other.first].base
        edges, gap = self._kinds[other.first - 1 : other.first + 1], self._gap(other.first)
        if "break" in edges or gap > QUAD + 0.4:
            return False
        has_math = any(
            "variable" in cluster.kinds or "sign" in cluster.kinds for cluster in clusters[first : place + 1]
        )
        if has_math and self.terms[other.first + (other.stop > other.first + 1)].base.text == "mod":
            return True
        if gap > QUAD:  # Unless a comma comes before it, this may be the next cell.
            return has_math and "variable" in other.kinds and last.text == ","
        if depth and has_math and self._closes(clusters[place + 1 : place + LONGEST_BRACKET], depth):
            return True
        if "sign" in edges or self._is_spaced_sign(one) or self._is_spaced_sign(other):
            is_clause = last.text in (".", ",", ";") and not last.is_math and gap > self._thin
            if one.is_prose and edges[0] != "sign" and not self._is_infix(other.first):
                return False
            return not (is_clause or self._is_short_word(one) or self._is_short_word(other))
        if one.is_prose or other.is_prose:
            is_name = gap < THIN - 0.01 and gap < self._thin - 0.03 and last.text not in STOPS
            return is_name and not (self._is_short_word(one) or self._is_short_word(other))
        if last.text in STOPS:
            if last.text == ":":
                return has_math and self._gap(other.first - 1) > TOUCHING / 2
            return last.text in ",;" and (last.is_math or gap < self._thin or self._italics_are_variables)
        return (
            gap < self._thin
            or "name" in edges
            or (has_math and "variable" in other.kinds and head.text != "(")
            or last.text in OPENING
            or head.text in CLOSING
        )

    def _is_link(self, clusters: list[Cluster], place: int) -> bool:
        """Whether a word such as "and" stands between two parts of a formula, after a quad."""
        if not (0 < place < len(clusters) - 1 and self._is_short_word(clusters[place])):
            return False
        before, word, after = clusters[place - 1 : place + 2]
        is_between = not before.is_prose and "variable" in after.kinds
        return is_between and QUAD < self._gap(word.first) < 2 * QUAD > self._gap(after.first)

    def _is_infix(self, place: int) -> bool:
        """Whether a sign has as much space on both sides, as one that begins a formula has not."""
        if place + 1 == len(self.terms) or self.terms[place].base.text in OPERATORS:
            return False
        return abs(self._gap(place) - self._gap(place + 1)) < 0.08

    def _is_spaced_sign(self, cluster: Cluster) -> bool:
        return cluster.stop == cluster.first + 1 and self.terms[cluster.first].base.text in ("|", "\\")

    def _is_short_word(self, cluster: Cluster) -> bool:
        text = self.terms[cluster.first].base.text
        return cluster.is_prose and (text.lower() if len(text) > 1 else text) in SHORT_WORDS

    def _closes(self, clusters: list[Cluster], depth: int) -> bool:
        """Whether the brackets soon close, around little prose. Those of the text hold more."""
        words = 0
        for cluster in clusters:
            depth, words = depth + cluster.depth, words + cluster.is_prose
            if depth <= 0:
                return words <= 3 * (self.terms[cluster.stop - 1].base.text == "}" or not cluster.is_prose)
        return False

    def _trimmed(self, first: int, stop: int) -> range | None:
        """Without the stops and brackets of the text around it. None unless it is a formula."""
        if not {"variable", "sign"}.intersection(self._kinds[first:stop]) and stop - first < 4:
            return None
        while first < stop:
            texts = [term.base.text for term in self.terms[first:stop]]
            depth = bracket_depth(texts)
            is_bare = len(self.terms[stop - 1].atoms) == 1 and not self.terms[stop - 1].base.is_math
            if (is_bare and texts[-1] in STOPS and texts[-2:] != [".", "."]) or (
                is_bare and depth < 0 and texts[-1] in ")]" and not BARS.intersection(texts)
            ):
                stop -= 1
            elif depth > 0 and texts[0] == "(" and texts[-1] not in OPERATIONS and stop < len(self.terms):
                first += 1
            else:
                break
        return range(first, stop) if self._is_formula(first, stop) else None

    def _is_formula(self, first: int, stop: int) -> bool:
        """A number with a sign, such as 5 ± 2, is text."""
        kinds, atoms = self._kinds[first:stop], [term.base for term in self.terms[first:stop]]
        if "sign" not in kinds and any(len(atom.text) > 1 and atom.face == "typewriter" for atom in atoms):
            return False  # A command with its arguments in a manual.
        if "variable" in kinds:
            has_scripts = any(len(term.atoms) > 1 for term in self.terms[first:stop])
            if (
                has_scripts
                or "sign" in kinds
                or any(atom.text in OPENING or not atom.text for atom in atoms[1:])
            ):
                return True
            # IFNγ and μm are names, and a short word in italics is a word.
            return "word" not in kinds and any(
                kind == "variable" and (atom.is_math or len(atom.text) < 2)
                for kind, atom in zip(kinds, atoms, strict=True)
            )
        if any(atom.is_centred or (atom.is_math and atom.text in OPENING) for atom in atoms):
            return True
        if any(isinstance(atom.row[0], Stack) for atom in atoms):
            return True
        is_called = any(
            kind == "word" and after.text == "(" for kind, after in zip(kinds, atoms[1:], strict=False)
        )
        is_related = any(atom.text in RELATIONS and atom.text != ":" for atom in atoms[1:-1])
        return (
            is_related
            and ("word" not in kinds or is_called or any(atom.is_math for atom in atoms))
            and "number" in kinds
        )

    def is_open_ended(self) -> bool:
        """Whether the line ends inside a formula. TeX breaks one after a sign."""
        return bool(self.spans) and self.spans[-1].stop == len(self.terms) and self._kinds[-1:] == ["sign"]

    def opening_span(self, depth: int) -> range | None:
        """What goes on with a formula that the line before left open, with `depth` brackets to close.

        By itself it may be no formula, as a number is not.
        """
        texts = [term.base.text for term in self.terms]
        number = len(list(takewhile(str.isdigit, texts)))
        stop = next((span.stop for span in self.spans if span.start == 0), number)
        depth += bracket_depth(texts[:stop])
        while 0 < stop < len(texts) and depth > 0 and texts[stop] in CLOSING:
            stop, depth = stop + 1, depth - 1
        if not stop:
            return None
        stop = max([stop, *(span.stop for span in self.spans if span.start < stop)])
        self.spans = [range(stop), *(span for span in self.spans if span.start >= stop)]
        return self.spans[0]
