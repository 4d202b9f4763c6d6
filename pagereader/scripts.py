"""Characters that need care. Writing systems are ranges for a regular expression's character class."""

RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
UNSPACED = "\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef"
"""Thai, Lao, Chinese and Japanese: a line can end anywhere, and no space stands for the break."""

BULLETS = "•●○◦▪▫■□◆◇♦⧫★⚫►▶▸▷▹⊳◮◾◼➣➜➧❑❒☞➢➤➔✓✔❖‣⁃∙·"

SUPERSCRIPTS = str.maketrans("0123456789+-−–()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾")
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
RAISED_LETTERS = str.maketrans("abcdefghijklmnoprstuvwxyz", "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ")
LOWERED_LETTERS = str.maketrans("aehijklmnoprstuvx+−-=()", "ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ₊₋₋₌₍₎")
ON_THE_LINE = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾₀₁₂₃₄₅₆₇₈₉", "0123456789+−()0123456789")
SCRIPT_SIZE = 0.86
"""Raised and lowered glyphs are smaller than this share of their line's size."""
