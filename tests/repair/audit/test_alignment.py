from hypothesis import given, settings
from hypothesis import strategies as st

from repair.audit.alignment import Alignment
from repair.audit.repeats import find_repeats
from repair.audit.words import Words
from tests.repair.pages import FIRST, SECOND, THIRD


def test_markup_case_and_accents_leave_the_same_words():
    marked = r"<td>Café&nbsp;**NOIR**</td> \(\alpha_2 \cdot \sin x\) ![](cup.png) ﬁne 1,200.5"
    assert Words(marked).keys == Words("cafe noir α₂ · sin x fine 1,200.5").keys


def test_unspaced_scripts_are_split_into_characters():
    assert Words("潮位は12回").keys == ["潮", "位", "は", "12", "回"]


def test_arabic_and_persian_spellings_are_the_same_words():
    assert Words("كتاب اطلاعات ١٢").keys == Words("کتاب اطالعات 12").keys


def test_reordered_passages_and_split_words_are_paired():
    layer = f"{FIRST} {SECOND} {THIRD}".replace("narrowed", "nar- rowed").replace("Herons", "Her- ons")
    alignment = Alignment(Words(f"{THIRD} {FIRST} {SECOND}"), Words(layer))
    assert alignment.ours.runs() == alignment.theirs.runs() == []


def test_a_missing_sentence_is_found_from_its_first_word():
    layer = Words(
        "The tide rose fast that night. The keeper slept through it all. The boat was lost by dawn."
    )
    alignment = Alignment(Words("The tide rose fast that night. The boat was lost by dawn."), layer)
    (run,) = alignment.theirs.runs()
    assert layer.text[slice(*layer.passage(run))] == "The keeper slept through it all."


def test_a_numbered_repeat_is_located():
    text = FIRST + "".join(f" [{number}] The gauge was dry." for number in range(5, 15)) + " " + SECOND
    (repeat,) = find_repeats(text)
    assert (repeat.copies, repeat.is_exact) == (10, False)
    assert (text[: repeat.second] + text[repeat.end :]).count("gauge was dry") == 1


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_words_lie_in_order_within_the_text(text):
    words = Words(text)
    offsets = [offset for pair in zip(words.starts, words.ends, strict=True) for offset in pair]
    assert all(words.keys) and len(offsets) == 2 * len(words)
    assert offsets == sorted(offsets) and all(offset <= len(text) for offset in offsets)


FEW_WORDS = st.lists(st.sampled_from(["tide", "gauge", "the", "12", "rose.", "fell\n\n"]), max_size=60)


@settings(derandomize=True, deadline=None)
@given(FEW_WORDS, FEW_WORDS)
def test_partners_are_mutual_and_equal(ours, theirs):
    alignment = Alignment(Words(" ".join(ours)), Words(" ".join(theirs)))
    for word, other in enumerate(alignment.ours.partner):
        assert (other >= 0) == alignment.ours.paired[word]
        assert other < 0 or (alignment.theirs.partner[other] == word and ours[word] == theirs[other])
