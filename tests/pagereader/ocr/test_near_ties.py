import string

import numpy as np
import pytest

from pagereader.ocr.near_ties import settle

ALPHABET = ["", *string.ascii_letters, *"-.'é", " "]


def settled(line, place, rival, lag):
    """Each character takes one step and a blank another. The rival trails at the first of the two."""
    best = np.array([number for letter in line for number in (ALPHABET.index(letter), 0)])
    scores = np.zeros((len(best), len(ALPHABET)), np.float32)
    scores[np.arange(len(best)), best] = 20
    scores[int(2 * place), ALPHABET.index(rival)] = 20 - lag
    return "".join(ALPHABET[number] for number in settle(scores, best, ALPHABET))


@pytest.mark.parametrize(
    ("line", "place", "rival", "expected"),
    [
        ("they refiect the sound", 8, "l", "they reflect the sound"),
        ("the fying bird stood", 4.5, "l", "the flying bird stood"),
        ("sealant tofill the gaps", 9.5, " ", "sealant to fill the gaps"),
    ],
)
def test_a_word_wins_a_near_tie(line, place, rival, expected):
    assert settled(line, place, rival, 1) == expected
    assert settled(line, place, rival, 8) == line


@pytest.mark.parametrize(
    ("line", "place", "rival"),
    [
        ("erated with the others", 0, "c"),
        ("the others were erat-", 19, "s"),
        ("the bank's own money", 8, ""),
        ("told René the story", 8, "e"),
        ("nous avons refiect toujours voulu", 14, "l"),
    ],
    ids=["second half", "first half", "possessive", "accent", "French"],
)
def test_what_no_dictionary_has_stays(line, place, rival):
    assert settled(line, place, rival, 3) == line
