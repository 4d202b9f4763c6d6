"""Sorts what a page shows into usable text and unread lines."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from pagereader import ink
from pagereader.blocks import Box
from pagereader.boxes import holds_centre, merge_nearby
from pagereader.evidence import Layer, PageRef, Strip
from pagereader.ocr import strips as geometry
from pagereader.ocr.survey import Probe, Survey, probe, samples, shows_writing, survey
from pagereader.pixels import Picture, close_up, may_be_scan
from pagereader.runs import Run, Sheet
from pagereader.text_layer import TextLayer
from pagereader.trust.agreement import agrees, has_slips
from pagereader.trust.drawn import is_too_small, split_by_visibility
from pagereader.trust.fonts import garbled_runs
from pagereader.trust.pictures import captioned_figures, holds_table, written_pictures
from pagereader.trust.second_opinion import pypdf_runs
from pagereader.trust.wording import count_letters, is_beyond_ocr, lacks_letters

STRAY_SHARE = 0.2  # Less unseen text than this, beside the drawn text, is a figure's and no page's OCR.
HIDDEN_TOLERANCE = 0.012  # An earlier OCR that errs more often is worse than ours.
SPARSE = 400  # Characters. A scan's stamps and captions have fewer, and so has a slide.
LOGO_SHARE = 0.25  # Of the layer's letters. More in its pictures are a cover's or a poster's own words.
PHRASE = 8  # A strip this many times longer than thick is more than a label.
COVERED = 0.6  # Of a line's length.
RECOVERED = 0.9  # Of the length of all lines.
PICTURE_DOUBTS = {
    "table": "a picture seems to hold a table",
    "formula": "a picture seems to hold a formula or a few words",
}


@dataclass
class Findings:
    layer: Layer
    runs: list[Run]
    """The usable part of the text layer."""
    strips: list[Strip] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)
    """Some of `strips`, as OCR read them."""
    rotation: int | None = None
    """None where the text layer tells it."""
    blank: bool = False
    doubts: list[str] = field(default_factory=list)


@dataclass
class Unread:
    """Drawn lines that the text layer lacks, and some of them as OCR read them."""

    strips: list[Strip] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)

    def __add__(self, other: "Unread") -> "Unread":
        return Unread(self.strips + other.strips, self.probes + other.probes)

    def has_line_in(self, box: Box) -> bool:
        return any(holds_centre(box, geometry.box_of(strip)) for strip in self.strips)


class Examination:
    """Starts with the cheapest signs, so that a usual born-digital page needs one glance and no model."""

    def __init__(self, ref: PageRef, layer: TextLayer, sheet: Sheet, glance: Picture) -> None:
        self._ref, self._layer, self._page, self._sheet = ref, layer, layer.page, sheet
        self._glance = glance

    @functools.cached_property
    def _close_up(self) -> Picture:
        return close_up(self._page, self._sheet)

    def findings(self) -> Findings:
        sheet = self._sheet
        if not sheet.runs:
            return self._without_layer()
        picture = self._close_up if all(run.invisible for run in sheet.runs) else self._glance
        drawn, hidden = split_by_visibility(self._layer, sheet, picture)
        verdicts = garbled_runs(drawn, self._layer, lambda: self._close_up)
        trusted = [run for run, bad in zip(drawn, verdicts, strict=True) if not bad]
        garbled = [run for run, bad in zip(drawn, verdicts, strict=True) if bad]
        if count_letters(garbled) > count_letters(trusted):
            # The page's lesser fonts are suspect too, and often have too little text to judge by.
            return self._with_doubtful_layer([run for run in trusted if is_beyond_ocr(run.text)], [])
        if count_letters(hidden) > STRAY_SHARE * count_letters(drawn):
            return self._with_doubtful_layer(trusted, hidden)
        if not drawn:
            return self._without_layer()
        strips = [geometry.along_run(run) for run in garbled]
        unread = Unread(strips, probe(self._close_up, strips) if strips else [])
        unread += self._beside_layer(picture, drawn)
        unread, doubts = self._with_pictured_tables(drawn, unread)
        # OCR cannot better a flawed line in a script that it lacks, so that stays, and is unread too.
        trusted += [run for run in garbled if lacks_letters(run.text) and is_beyond_ocr(run.text)]
        if any(is_too_small(run, picture) for run in trusted):
            doubts.append("the page is too large to check its text against what is drawn")
        return Findings("trusted", trusted, unread.strips, unread.probes, doubts=doubts)

    def _with_pictured_tables(self, drawn: list[Run], unread: Unread) -> tuple[Unread, list[str]]:
        """And doubts about the pictures that OCR cannot read."""
        illegible = set()
        for box, content in written_pictures(self._page, self._sheet, drawn, self._glance):
            if content == "table" and not unread.has_line_in(box):
                unread += _lines_in(self._close_up.without(run.box for run in drawn), box)
            if content == "formula" or not unread.has_line_in(box):
                illegible.add(content)
        return unread, [PICTURE_DOUBTS[content] for content in sorted(illegible)]

    def _without_layer(self) -> Findings:
        if surveyed := self._survey(self._close_up):
            return Findings("absent", [], *surveyed)
        return Findings("absent", [], blank=True)

    def _survey(self, picture: Picture) -> Survey | None:
        """None if the picture is blank."""
        if not ink.has_contrast(picture, (0, 0, self._sheet.width, self._sheet.height)):
            return None
        rough = picture.shrunk(ink.PAPER_PIXELS)
        if ink.is_bare(rough) and not shows_writing(rough):
            return None
        return survey(picture)

    def _with_doubtful_layer(self, trusted: list[Run], hidden: list[Run]) -> Findings:
        surveyed = self._survey(self._close_up.without(run.box for run in trusted))
        if surveyed is None:
            return Findings("trusted" if trusted else "absent", trusted, blank=not trusted)
        if not surveyed.strips:
            return Findings("trusted" if trusted else "garbled", trusted)
        # An earlier OCR that missed whole lines has made other slips, so ours replaces it where it can.
        ocr_reads_it = 2 * len(samples(surveyed.probes)) > len(surveyed.probes)
        is_close = hidden and agrees(hidden, surveyed.probes, HIDDEN_TOLERANCE)
        if is_close and not has_slips(hidden, surveyed.strips, self._close_up):
            found = self._with_hidden(trusted, hidden, surveyed)
            if not (found.strips and ocr_reads_it):
                return found
        if not (hidden and ocr_reads_it) and (recovered := self._recover(surveyed)):
            return self._with_hidden(trusted, recovered, surveyed)
        return Findings("garbled", trusted, *surveyed)

    def _recover(self, surveyed: Survey) -> list[Run]:
        runs = pypdf_runs(self._ref, self._page, surveyed.strips)
        lacking = sum(map(geometry.length, _uncovered(surveyed.strips, runs)))
        whole = lacking <= (1 - RECOVERED) * sum(map(geometry.length, surveyed.strips))
        return runs if whole and agrees(runs, surveyed.probes, HIDDEN_TOLERANCE) else []

    def _with_hidden(self, trusted: list[Run], hidden: list[Run], surveyed: Survey) -> Findings:
        strips = _uncovered(surveyed.strips, hidden)
        if not any(map(geometry.is_long, strips)):
            strips = []
        return Findings("hidden", trusted + hidden, strips, probe(self._close_up, strips), surveyed.rotation)

    def _beside_layer(self, picture: Picture, drawn: list[Run]) -> Unread:
        """Lines in images or drawn as curves, on a page whose text layer is sound."""
        sheet, captions = self._sheet, ink.figure_captions(drawn)
        is_sparse = may_be_scan(sheet) and count_letters(drawn) < SPARSE
        figures = captioned_figures(sheet, captions) if is_sparse else []
        regions = ink.text_regions(picture, sheet, drawn, figures)
        is_sparse_scan = is_sparse and self._may_be_scan_beside(figures, regions)
        regions = [region for region in regions if not any(ink.is_beside(region, box) for box in captions)]
        if not regions and not is_sparse_scan:
            return Unread()
        rest = self._close_up.without(run.box for run in drawn)
        if is_sparse_scan:
            strips, probes, _ = survey(rest)
            level = [run for run in drawn if not (run.tilted or run.angle)]
            unstamped = count_letters(run for run in level if not ink.in_margin(run.box, sheet.height))
            if _room_for_letters(strips) >= LOGO_SHARE * unstamped or _is_prose(strips):
                return Unread(strips, probes)
        groups = (_lines_in(rest, region) for region in merge_nearby(regions, 2 * ink.REACH))
        return sum((group for group in groups if any(map(_is_phrase, group.strips))), Unread())

    def _may_be_scan_beside(self, figures: list[Box], text_regions: list[Box]) -> bool:
        """Whether images cover much of the page even without the figures that are charts or photos."""
        charts = [
            figure
            for figure in figures
            if not any(holds_centre(figure, region, ink.REACH) for region in text_regions)
            and not holds_table(self._page, figure)
        ]
        images = [box for box in self._sheet.images if not any(holds_centre(chart, box) for chart in charts)]
        return may_be_scan(replace(self._sheet, images=images))


def _lines_in(picture: Picture, region: Box) -> Unread:
    left, top = (max(0.0, side - ink.REACH) for side in region[:2])
    strips, probes, _ = survey(Picture(picture.window(region, ink.REACH), picture.scale))
    moved = {strip: geometry.move(strip, lambda x, y: (x + left, y + top)) for strip in strips}
    return Unread(list(moved.values()), [one._replace(strip=moved[one.strip]) for one in probes])


def _room_for_letters(strips: Sequence[Strip]) -> float:
    return sum(2 * geometry.length(strip) / strip.thickness for strip in strips)


def _is_phrase(strip: Strip) -> bool:
    return geometry.length(strip) >= PHRASE * strip.thickness


def _is_prose(strips: Sequence[Strip]) -> bool:
    return 2 * sum(map(geometry.length, filter(_is_phrase, strips))) > sum(map(geometry.length, strips))


def _uncovered(strips: Sequence[Strip], runs: Sequence[Run]) -> list[Strip]:
    boxes = np.array([run.box for run in runs]).reshape(-1, 4)
    lacking = []
    for strip in strips:
        box = np.array(geometry.box_of(strip))
        shared = np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])
        along = geometry.angle(strip) // 90 % 2
        on_line = shared[:, 1 - along] > strip.thickness / 4
        if shared[on_line, along].clip(0).sum() < COVERED * (box[2 + along] - box[along]):
            lacking.append(strip)
    return lacking
