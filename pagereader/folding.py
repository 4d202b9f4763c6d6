"""Text as it is compared: without case, accents, spaces or signs, in any script."""

import unicodedata

# Arabic and Persian spell the same letter in two ways, and a tatweel only stretches a word.
_SAME_LETTER = str.maketrans({"ي": "ی", "ى": "ی", "ك": "ک", "ة": "ه", "ھ": "ه", "ـ": None, "ı": "i"})


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        plain = unicodedata.normalize("NFKD", chr(code)).casefold().translate(_SAME_LETTER)
        self[code] = "".join(
            str(unicodedata.decimal(char, char))
            for char in plain
            if char in ".," or (char.isalnum() and not "\u02b0" <= char <= "\u02ff")
        )
        return self[code]


_FOLDING = _Folding()


def fold(text: str) -> str:
    """Keeps points and commas, which tell numbers apart."""
    # Text layers often give the two letters of the lam-alef ligature in the order they are drawn.
    return text.translate(_FOLDING).replace("لا", "ال")


def squeeze(text: str) -> str:
    """Letters and digits alone, to look words up in however they were spaced or hyphenated."""
    return fold(text).replace(".", "").replace(",", "")
