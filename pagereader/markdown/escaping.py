"""Printed text as Markdown that shows just that text."""

import re

INLINE_MARKUP = re.compile(
    r"""\\(?=[!-/:-@\[-`{-~])  # A backslash would escape what follows.
    | <(?=[A-Za-z/!?]|\S+@)
    | &(?=\#?\w+;)
    | \](?=\(\ *(?:\S*|<.*>)(?:\ +[\"'(].*)?\ *\))
    | `(?=.*`)|(?<=`)`
    | ~(?=~)""",
    re.VERBOSE,
)
# A mark that can open emphasis, and later one that can close it.
EMPHASIS = re.compile(r"\*\S.*?(?<=\S)\*|(?<![^\W_])_\S.*?(?<=\S)_(?![^\W_])")
MAY_BE_MARKUP = re.compile(r"[\\<&\]`~*_]")
BLOCK_MARKUP = re.compile(r"#{1,6}(?: |$)|>|[-+*](?: |$)|[-_*][-_* ]{2,}$|\[.+\]: *\S+(?: +[\"'(].*)?$")


def escape_sign(sign: str) -> str:
    return {"<": "&lt;", "&": "&amp;"}.get(sign, "\\" + sign)


def escape(text: str) -> str:
    """Escapes only what Markdown or HTML would take for markup inside a line."""
    if not MAY_BE_MARKUP.search(text):
        return text
    text = INLINE_MARKUP.sub(lambda found: escape_sign(found[0]), text)
    return re.sub(r"[*_]", r"\\\g<0>", text) if EMPHASIS.search(text) else text


def escape_paragraph(text: str) -> str:
    text = escape(text)
    return "\\" + text if BLOCK_MARKUP.match(text) else text
