"""The five partitioned assets and their checks, by name."""

from collections.abc import Callable
from typing import NamedTuple

import dagster as dg

from assets.batch_view import BatchView, Metrics
from assets.source_documents import source_documents
from pagemend.flow import Step


class Stage(NamedTuple):
    key: dg.AssetKey
    step: Step
    """How far pages must flow for it."""
    metrics: Callable[[BatchView], Metrics]
    kinds: set[str]
    description: str
    check: str
    check_description: str


INGESTED, *_, REPAIRED, PUBLISHED = STAGES = [
    Stage(
        dg.AssetKey("ingested_pages"), "gather", BatchView.ingested, {"pdfium"},
        "Each page's evidence: positioned text, images, ink, and whether its text layer can be trusted.",
        "every_page_opens", "Every page could be opened and read, with no crash and in time.",
    ),
    Stage(
        dg.AssetKey("converted_pages"), "audit", BatchView.converted, {"vllm"},
        "A first answer for each page, from the VLM or a built-in engine as its route says.",
        "every_call_finished", "No first call was refused, cut short or stopped in a loop.",
    ),
    Stage(
        dg.AssetKey("page_audits"), "audit", BatchView.audited, {"python"},
        "Each answer checked against its page's evidence, with located findings.",
        "first_answers_pass", "The audit found no fault in any page's first answer. Repair takes faults up.",
    ),
    Stage(
        dg.AssetKey("repaired_pages"), "mend", BatchView.repaired, {"mineru"},
        "Failed pages alone, taken through VLM retries, MinerU and the built-in engines.",
        "every_fault_mended", "No fault stands after repair.",
    ),
    Stage(
        dg.AssetKey("published_corpus"), "mend", BatchView.published, {"markdown", "duckdb"},
        "Markdown, Dolma JSONL and ledger rows. Red while pages remain failed. "
        "To follow one file by its name, launch the job `trace_document`.",
        "no_failed_pages", "No page is failed or pending. It lists those that are, and what to do.",
    ),
]  # fmt: skip
_KEYS = [stage.key for stage in STAGES]
UPSTREAM = dict(zip(_KEYS, [source_documents.key, *_KEYS], strict=False))
