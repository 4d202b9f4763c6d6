"""Which engine converts a page first."""

from typing import Literal

import msgspec

from pagereader.evidence import Evidence, Hazard, Layer

Mode = Literal["auto", "vlm", "reader"]

LAYER_DOUBTS: dict[Layer, str] = {
    "hidden": "the text layer cannot be checked against what is drawn",
    "garbled": "the text layer is garbled",
    "absent": "the page has no text layer",
}
HAZARD_DOUBTS: dict[Hazard, str] = {
    "display_math": "the page has displayed formulas",
    "inline_math": "the text has formulas in it",
    "hard_table": "a table has spanning or unclear cells",
    "doubtful_order": "the reading order, or whether a line is a running header, is in doubt",
}


class Route(msgspec.Struct, frozen=True):
    target: Literal["blank", "reader", "ocr", "mineru", "vlm"]
    reason: str


def choose_route(evidence: Evidence, mode: Mode, has_vlm: bool, has_mineru_models: bool) -> Route:
    if evidence.blank:
        return Route("blank", "nothing is on the page")
    if mode == "vlm" and has_vlm:
        return Route("vlm", "every page was asked to go to the VLM")
    doubts = "; ".join(_doubts(evidence))
    if not doubts:
        return Route("reader", "the text layer is trusted, covers the ink and is simply laid out")
    if mode != "reader" and (has_vlm or has_mineru_models):
        return Route("vlm" if has_vlm else "mineru", doubts)
    needs_ocr = evidence.unread or evidence.layer in ("garbled", "absent")
    excuse = "only built-in engines were asked for" if mode == "reader" else "no model is at hand"
    return Route("ocr" if needs_ocr else "reader", f"{doubts}; {excuse}")


def _doubts(evidence: Evidence) -> list[str]:
    doubts = [LAYER_DOUBTS[evidence.layer]] if evidence.layer != "trusted" else []
    if evidence.unread and evidence.layer in ("trusted", "hidden"):
        doubts.append("some drawn text is missing from the text layer")
    return doubts + [HAZARD_DOUBTS[hazard] for hazard in evidence.hazards]
