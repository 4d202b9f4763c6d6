"""The symbols of mathematics, with the commands that LaTeX and KaTeX both know for them."""

import functools
import unicodedata
from collections.abc import Iterable

from pagereader.math.tree import Face, Symbol


def _table(entries: str) -> dict[str, str]:
    """From words such as `≤leq,le`: each character's commands, of which the first is the one to write."""
    return {entry[0]: entry[1:] for entry in entries.split()}


_LETTERS = _table("""
    αalpha βbeta γgamma δdelta ϵepsilon εvarepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa ϰvarkappa
    λlambda μmu νnu ξxi οomicron πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon ϕphi φvarphi χchi
    ψpsi ωomega ϝdigamma ΓGamma,varGamma ΔDelta,varDelta ΘTheta,varTheta ΛLambda,varLambda ΞXi,varXi
    ΠPi,varPi ΣSigma,varSigma ΥUpsilon,varUpsilon ΦPhi,varPhi ΨPsi,varPsi ΩOmega,varOmega ℓell ℏhbar,hslash
    ıimath ȷjmath ℘wp ℜRe ℑIm ℵaleph ℶbeth ℷgimel ℸdaleth ðeth ℧mho ∂partial ∇nabla""")
_ORDINARY = _table("""
    ∞infty ∀forall ∃exists ∄nexists ¬neg,lnot ∅emptyset ⌀varnothing ′prime ‵backprime ⊤top,intercal
    △triangle,bigtriangleup,vartriangle ▽bigtriangledown,triangledown ∠angle ∡measuredangle ∢sphericalangle
    □square,Box ■blacksquare ◊lozenge,Diamond ⧫blacklozenge ★bigstar ▲blacktriangle ▼blacktriangledown
    ♭flat ♮natural ♯sharp ♣clubsuit ♢diamondsuit ♡heartsuit ♠spadesuit ∁complement √surd ✓checkmark
    …ldots,dots,dotsc,dotso,mathellipsis ⋯cdots,dotsb,dotsm,dotsi ⋮vdots ⋱ddots §S ¶P £pounds
    \\backslash |vert,lvert,rvert ‖|,Vert,lVert,rVert ## %% && $$ __""")
_BINARY = _table("""
    + − ±pm ∓mp ×times ÷div ⋅cdot,cdotp,centerdot ∗ast ⋆star ∘circ ∙bullet ⋄diamond ∩cap ∪cup ⊎uplus ⊓sqcap
    ⊔sqcup ∧wedge,land ∨vee,lor ∖setminus,smallsetminus ≀wr ⊕oplus ⊖ominus ⊗otimes ⊘oslash ⊙odot ◯bigcirc
    †dagger,dag ‡ddagger,ddag ⨿amalg ◃triangleleft ▹triangleright ⊞boxplus ⊟boxminus ⊠boxtimes ⊡boxdot
    ⋉ltimes ⋊rtimes ⋋leftthreetimes ⋌rightthreetimes ∔dotplus ⊻veebar ⊼barwedge ⋒Cap ⋓Cup ⋏curlywedge
    ⋎curlyvee ⊚circledcirc ⊛circledast ⊝circleddash ⋇divideontimes""")
_RELATIONS = _table("""
    = <lt >gt :colon ≤leq,le ≥geq,ge ≠neq,ne ≡equiv ∼sim,thicksim ≃simeq ≈approx,thickapprox ≅cong ≍asymp
    ≐doteq ∝propto,varpropto ≪ll ≫gg ≺prec ≻succ ⪯preceq ⪰succeq ⊂subset ⊃supset ⊆subseteq ⊇supseteq
    ⊏sqsubset ⊐sqsupset ⊑sqsubseteq ⊒sqsupseteq ∈in ∉notin ∋ni,owns ⊢vdash ⊣dashv ⊨models,vDash ⊩Vdash
    ⊪Vvdash ⊥perp,bot ∣mid,shortmid ∥parallel,shortparallel ⌣smile ⌢frown ⋈bowtie,Join ⩽leqslant ⩾geqslant
    ≦leqq ≧geqq ≲lesssim ≳gtrsim ⪅lessapprox ⪆gtrapprox ≶lessgtr ≷gtrless ⋘lll ⋙ggg ≼preccurlyeq
    ≽succcurlyeq ≾precsim ≿succsim ≜triangleq ≔coloneqq ≕eqqcolon ≊approxeq ∽backsim ⋍backsimeq ≂eqsim
    ≑doteqdot ≓risingdotseq ≒fallingdotseq ≗circeq ≖eqcirc ≏bumpeq ≎Bumpeq ⋐Subset ⋑Supset ⫅subseteqq
    ⫆supseteqq ⊊subsetneq,varsubsetneq ⊋supsetneq,varsupsetneq ⫋subsetneqq ⫌supsetneqq ⊲lhd,vartriangleleft
    ⊳rhd,vartriangleright ⊴trianglelefteq,unlhd ⊵trianglerighteq,unrhd ◀blacktriangleleft
    ▶blacktriangleright ⋔pitchfork ≬between ∴therefore ∵because ⋖lessdot ⋗gtrdot ≮nless ≯ngtr ≰nleq ≱ngeq
    ⪇lneq ⪈gneq ≨lneqq ≩gneqq ⊀nprec ⊁nsucc ≁nsim ≇ncong ∤nmid ∦nparallel ⊬nvdash ⊭nvDash ⊮nVdash
    ⊈nsubseteq ⊉nsupseteq →to,rightarrow ←leftarrow,gets ↔leftrightarrow ↑uparrow ↓downarrow ↕updownarrow
    ⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow ⇑Uparrow ⇓Downarrow ⇕Updownarrow ⟶longrightarrow ⟵longleftarrow
    ⟷longleftrightarrow ⟹Longrightarrow,implies ⟸Longleftarrow,impliedby ⟺Longleftrightarrow,iff ↦mapsto
    ⟼longmapsto ↪hookrightarrow ↩hookleftarrow ↗nearrow ↘searrow ↙swarrow ↖nwarrow ⇀rightharpoonup
    ⇁rightharpoondown ↼leftharpoonup ↽leftharpoondown ⇌rightleftharpoons ⇋leftrightharpoons
    ↠twoheadrightarrow ↞twoheadleftarrow ⇉rightrightarrows ⇇leftleftarrows ⇄rightleftarrows
    ⇆leftrightarrows ⇈upuparrows ⇊downdownarrows ↣rightarrowtail ↢leftarrowtail ⇝rightsquigarrow,leadsto
    ↭leftrightsquigarrow ↾upharpoonright,restriction ↿upharpoonleft ⇂downharpoonright ⇃downharpoonleft
    ↺circlearrowleft ↻circlearrowright ↶curvearrowleft ↷curvearrowright ⊸multimap ↛nrightarrow ↚nleftarrow
    ⇏nRightarrow ⇍nLeftarrow ↮nleftrightarrow ⇎nLeftrightarrow ⇛Rrightarrow ⇚Lleftarrow ↰Lsh ↱Rsh""")
_OPERATORS = _table("""
    ∑sum ∏prod ∐coprod ⋃bigcup ⋂bigcap ⨄biguplus ⨆bigsqcup ⋁bigvee ⋀bigwedge ⨁bigoplus ⨂bigotimes ⨀bigodot
    ∫int,intop,smallint ∬iint ∭iiint ∮oint ∯oiint""")
_OPENING = _table("( [lbrack {{,lbrace ⟨langle ⌊lfloor ⌈lceil ⟦llbracket ⌜ulcorner ⌞llcorner")
_CLOSING = _table(") ]rbrack }},rbrace ⟩rangle ⌋rfloor ⌉rceil ⟧rrbracket ⌝urcorner ⌟lrcorner")
_ALL = _LETTERS | _ORDINARY | _BINARY | _RELATIONS | _OPERATORS | _OPENING | _CLOSING

COMMANDS = {sign: names.split(",")[0] for sign, names in _ALL.items() if names and sign not in "<>:|[]"}
SIGNS = {name: sign for sign, names in _ALL.items() for name in names.split(",") if name}
LETTERS, BINARY, OPERATORS = frozenset(_LETTERS), frozenset(_BINARY), frozenset(_OPERATORS)
NEGATION = "\u0338"
_STRUCK = (unicodedata.normalize("NFC", sign + NEGATION) for sign in _RELATIONS)
NEGATED = frozenset(sign for sign in _STRUCK if len(sign) == 1)
RELATIONS = frozenset(_RELATIONS) | NEGATED
OPENING, CLOSING = frozenset(_OPENING), frozenset(_CLOSING)
BARS = frozenset("|‖")
DELIMITERS = OPENING | CLOSING | BARS
INTEGRALS = frozenset("∫∬∭∮∯")
KNOWN = frozenset(_ALL) | NEGATED | frozenset(",.;!?/@°‐“”")

LIMITED_FUNCTIONS = frozenset("det gcd inf lim liminf limsup max min Pr sup".split())  # noqa: SIM905
_OTHER_FUNCTIONS = "arccos arcsin arctan arg cos cosh cot coth csc deg dim exp hom ker lg ln log sec sin sinh"
FUNCTIONS = LIMITED_FUNCTIONS | {*_OTHER_FUNCTIONS.split(), "tan", "tanh"}
_SHORT_WORDS = """a an as at be by do if in is it no of on or so to up us we al et and for the let all any are
    has not set then with that when where from"""
SHORT_WORDS = frozenset(_SHORT_WORDS.split())
"""Of prose, though they are as short as a product of variables."""
FACES: dict[Face, str] = {
    "upright": "mathrm",
    "bold": "mathbf",
    "bold_italic": "boldsymbol",
    "blackboard": "mathbb",
    "script": "mathcal",
    "fraktur": "mathfrak",
    "sans": "mathsf",
    "typewriter": "mathtt",
}
WIDE_ACCENTS = {"hat": "widehat", "tilde": "widetilde", "bar": "overline", "vec": "overrightarrow"}
ACCENTS = frozenset(
    {*WIDE_ACCENTS, *WIDE_ACCENTS.values(), "check", "breve", "acute", "grave", "dot", "ddot", "dddot"}
    | {"mathring", "underline", "overbrace", "underbrace", "overleftarrow", "overleftrightarrow"}
)

_SAME_SIGN = dict(
    zip(
        "-‐–*·•'’∆\u2126µ\u2329\u232a\u3008\u3009⟂∶~◦ħ∊⁄∕⧵◁▷ΑΒΕΖΗΙΚΜΝΟΡΤΧϒ⎯",
        "−−−∗⋅∙′′ΔΩμ⟨⟩⟨⟩⊥:∼∘ℏ∈//∖◃▹ABEZHIKMNOPTXΥ−",
        strict=True,
    )
)
_UNICODE_FACES: dict[str, Face] = {
    "DOUBLE-STRUCK": "blackboard",
    "SCRIPT": "script",
    "FRAKTUR": "fraktur",
    "BLACK-LETTER": "fraktur",
    "SANS-SERIF": "sans",
    "MONOSPACE": "typewriter",
    "BOLD ITALIC": "bold_italic",
    "BOLD": "bold",
}


@functools.lru_cache(maxsize=4096)
def symbol_of(character: str) -> Symbol:
    """Unicode has several characters for some signs, and one for each face of each letter."""
    character = {"𝓁": "ℓ"}.get(character, character)
    form, _, plain = unicodedata.decomposition(character).partition(" ")
    if form != "<font>" or character in _ALL:
        return Symbol(_SAME_SIGN.get(character, character))
    name = unicodedata.name(character)
    faces = (face for words, face in _UNICODE_FACES.items() if words in name)
    return Symbol(symbol_of(chr(int(plain, 16))).text, next(faces, ""))


def bracket_depth(signs: Iterable[str]) -> int:
    """How many more they open than close."""
    return sum((sign in OPENING) - (sign in CLOSING) for sign in signs)


def negated(sign: str) -> str | None:
    """None if Unicode has no one character for it."""
    if sign == "0":  # As Times and Palatino draw the empty set.
        return "∅"
    struck = unicodedata.normalize("NFC", {"|": "∣", "‖": "∥", "⩽": "≤", "⩾": "≥"}.get(sign, sign) + NEGATION)
    return struck if len(struck) == 1 else None
