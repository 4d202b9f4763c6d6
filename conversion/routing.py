"""Which engine converts a page first."""

from typing import Literal

import msgspec

from conversion.evidence import Evidence

Mode = Literal["auto", "vlm", "reader"]


class Route(msgspec.Struct, frozen=True):
    target: Literal["blank", "reader", "ocr", "mineru", "vlm"]
    reason: str


def choose_route(evidence: Evidence, mode: Mode, has_vlm: bool, has_mineru_models: bool) -> Route:
    if evidence.blank:
        return Route("blank", "nothing is on the page")
    if has_vlm and (mode == "vlm" or (mode == "auto" and evidence.layer != "trusted")):
        return Route("vlm", "asked for")
    return Route("reader" if evidence.layer == "trusted" else "ocr", f"the text layer is {evidence.layer}")
