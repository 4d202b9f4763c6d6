"""Which engine converts a page first."""

from typing import Literal

import msgspec

from pagereader.evidence import HAZARD_DOUBTS, Evidence

Mode = Literal["auto", "vlm", "mineru", "reader"]
PLAIN = "the text layer is trusted, covers the ink and is simply laid out"
DOUBTS_OF_A_DRAWING = {HAZARD_DOUBTS[hazard] for hazard in ("drawing", "doubtful_order", "hard_table")}
"""Its wires and frames pass for the rules of a table."""


class Route(msgspec.Struct, frozen=True):
    target: Literal["blank", "reader", "ocr", "mineru", "vlm"]
    reason: str


def choose_route(evidence: Evidence, mode: Mode, has_vlm: bool, has_mineru_models: bool) -> Route:
    if evidence.blank:
        return Route("blank", "nothing is on the page")
    if mode == "vlm" and has_vlm:
        return Route("vlm", "every page was asked to go to the VLM")
    doubts = "; ".join(evidence.all_doubts)
    if not doubts:
        return Route("reader", PLAIN)
    if "drawing" in evidence.hazards and set(evidence.all_doubts) <= DOUBTS_OF_A_DRAWING:
        return Route("reader", f"{HAZARD_DOUBTS['drawing']}; no model can settle that")
    if mode == "mineru" and has_mineru_models:
        return Route("mineru", doubts)
    if mode != "reader" and has_vlm:
        return Route("vlm", doubts)
    needs_ocr = evidence.unread or evidence.layer in ("garbled", "absent")
    excuse = "only built-in engines were asked for" if mode == "reader" else "no model is at hand"
    return Route("ocr" if needs_ocr else "reader", f"{doubts}; {excuse}")
