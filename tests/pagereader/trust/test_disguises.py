import pytest

from tests.support.drawn_pages import evidence_of, layer_text, prose, remap, text, write


def page_with(folder, sign, claimed):
    """A second font draws one sign between two numbers."""
    line = [
        text(["The mean was 3"], 500),
        text([sign], 500, 154, "Times-Roman"),
        text(["4 in all."], 500, 165),
    ]
    path = write(folder / "page.pdf", text(prose()), *line)
    remap(path, lambda character: claimed if character == sign else character)
    return evidence_of(path)


@pytest.mark.parametrize(
    ("sign", "claimed"), [("=", "5"), ("-", "2"), ("<", ","), (">", "."), (".", ":"), ("/", "="), ("y", "m")]
)
def test_a_sign_that_poses_as_another_character_is_a_doubt(tmp_path, sign, claimed):
    page = page_with(tmp_path, sign, claimed)
    assert "3\ufffd4" in layer_text(page)[-1].replace(" ", "")
    assert page.all_doubts


@pytest.mark.parametrize("sign", "=5,.:'gmQ")
def test_a_lone_character_that_is_what_it_claims_stays(tmp_path, sign):
    page = page_with(tmp_path, sign, sign)
    assert f"3{sign}4" in layer_text(page)[-1].replace(" ", "")
    assert not page.all_doubts


def test_a_raised_figure_that_is_mapped_to_a_plain_one_is_raised(tmp_path):
    assert "3²4" in layer_text(page_with(tmp_path, "²", "2"))[-1].replace(" ", "")
