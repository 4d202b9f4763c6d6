import pytest

from pagemend.routing import choose_route
from pagereader.evidence import Evidence

PAGES = {
    "plain": Evidence("key", 600, 800, "trusted"),
    "math": Evidence("key", 600, 800, "trusted", hazards=["display_math"]),
    "mixed": Evidence("key", 600, 800, "trusted", unread=[(0, 0, 90, 10)]),
    "hidden": Evidence("key", 600, 800, "hidden"),
    "garbled": Evidence("key", 600, 800, "garbled"),
    "scan": Evidence("key", 600, 800, "absent"),
    "blank": Evidence("key", 600, 800, "absent", blank=True),
}


@pytest.mark.parametrize(
    ("mode", "has_vlm", "has_mineru_models", "targets"),
    [
        ("auto", True, True, "reader vlm vlm vlm vlm vlm blank"),
        ("auto", False, True, "reader reader ocr reader ocr ocr blank"),
        ("mineru", True, True, "reader mineru mineru mineru mineru mineru blank"),
        ("auto", False, False, "reader reader ocr reader ocr ocr blank"),
        ("vlm", True, True, "vlm vlm vlm vlm vlm vlm blank"),
        ("reader", True, True, "reader reader ocr reader ocr ocr blank"),
    ],
)
def test_routes(mode, has_vlm, has_mineru_models, targets):
    routes = [choose_route(page, mode, has_vlm, has_mineru_models) for page in PAGES.values()]
    assert [route.target for route in routes] == targets.split()


def test_the_reason_names_every_doubt():
    page = Evidence("key", 600, 800, "trusted", hazards=["hard_table"], unread=[(0, 0, 90, 10)])
    reason = choose_route(page, "auto", True, False).reason
    assert reason == "some drawn text is missing from the text layer; the cells of a table are unclear"


def test_a_drawing_goes_to_a_model_only_for_what_a_model_can_read():
    def target(**fields):
        page = Evidence("key", 600, 800, "trusted", hazards=["drawing", "hard_table"], **fields)
        return choose_route(page, "auto", True, False).target

    assert (target(), target(unread=[(0, 0, 90, 10)])) == ("reader", "vlm")
