"""How to ask about a page this time, given how the earlier tries ended."""

from collections.abc import Sequence
from typing import NamedTuple

from pagemend.engines.base import Job
from pagemend.engines.vlm.profiles import Profile
from repair.records import Answer, PageFields


class Approach(NamedTuple):
    temperature: float
    rotation: int
    """Degrees clockwise that the image is turned."""
    anchor_budget: int
    wants_room: bool
    """Tokens ran out before, so the answer may take more than the profile's limit."""


def choose_approach(profile: Profile, job: Job) -> Approach:
    """Each cause has its own remedy; only a bad answer to a sound request raises the temperature."""
    outcomes = [answer.outcome for answer in job.earlier]
    bad_answers = sum(outcome not in ("rotated", "overflow", "error") for outcome in outcomes)
    shortages = outcomes.count("overflow") + outcomes.count("length")
    return Approach(
        profile.temperatures[min(bad_answers, len(profile.temperatures) - 1)],
        _rotation(profile, job.evidence.rotation, job.earlier),
        min([profile.anchor_characters, *_shrunk_budgets(job.earlier)]) if profile.anchored else 0,
        shortages > 0,
    )


def asks_new_rotation(profile: Profile, job: Job, approach: Approach, fields: PageFields) -> bool:
    """A model that asks for a turn that it has already seen is undecided, and its text must do."""
    seen = {approach.rotation, *(answer.call.get("rotation") for answer in job.earlier)}
    wanted = _corrected(profile, job.evidence.rotation, approach.rotation, fields)
    return not fields.is_rotation_valid and wanted not in seen


def _shrunk_budgets(earlier: Sequence[Answer]) -> list[int]:
    return [
        int(answer.call["anchor_budget"]) // 2
        for answer in earlier
        if answer.outcome in ("overflow", "length") and "anchor_budget" in answer.call
    ]


def _rotation(profile: Profile, first: int, earlier: Sequence[Answer]) -> int:
    rotation = first
    for answer in earlier:
        if answer.fields and not answer.fields.is_rotation_valid:
            rotation = _corrected(profile, first, rotation, answer.fields)
    return rotation


def _corrected(profile: Profile, first: int, last: int, fields: PageFields) -> int:
    if profile.rotation == "clockwise":
        return (first + fields.rotation_correction) % 360
    return (last - fields.rotation_correction) % 360
