"""What the VLM cost, and what not calling it saved. Counts are the ledger's; dollars are estimates."""

from typing import NamedTuple

from pagemend.engines.vlm.profiles import BUILT_IN, PLAIN
from pagemend.workspace.corpus import Corpus

PAPER_DOLLARS_PER_MILLION = 176
"""The olmOCR paper's figure: an L40S at $0.79 an hour, with 12% retries."""

# Calls overlap on a GPU, so its time is the sum of their shares, and not of their latencies.
_CALLS = """
    SELECT count(*) AS calls, count(DISTINCT hash(key, model, settings)) AS asked,
           sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens,
           coalesce(sum((call ->> 'server_seconds')::DOUBLE), 0) AS gpu_seconds
    FROM attempts WHERE engine LIKE 'vlm:%'
"""
_PAGES = """
    SELECT count(*) AS pages, count(*) FILTER (route <> 'vlm') AS routed,
           count(*) FILTER (route = 'vlm' AND reused) AS reused,
           count(*) FILTER (
               route = 'vlm' AND NOT (reused OR repaired OR status = 'failed')
               AND file_id IN (SELECT file_id FROM pages WHERE repaired)
           ) AS spared
    FROM pages WHERE status <> 'pending'
"""
_SUPERSEDED = "SELECT count(DISTINCT key) AS pages FROM attempts ANTI JOIN pages USING (key)"
_LOOPS = """
    SELECT engine, output_tokens, count(*) AS calls FROM attempts
    WHERE engine LIKE 'vlm:%' AND outcome = 'loop' GROUP BY ALL
"""


class Saving(NamedTuple):
    name: str
    amount: int
    unit: str
    dollars: float


class Cost(NamedTuple):
    calls: int
    retry_rate: float
    """Further calls for each page that was sent."""
    input_tokens: int
    output_tokens: int
    gpu_seconds: float
    dollars: float
    dollars_per_million: float
    """Over all pages ever converted, those that never reached the VLM included."""
    savings: list[Saving]


def estimate_cost(corpus: Corpus, dollars_per_hour: float) -> Cost | None:
    """None if no VLM was ever called."""
    (calls,) = corpus.query(_CALLS)
    if not calls["calls"]:
        return None
    (pages,), (superseded,) = corpus.query(_PAGES), corpus.query(_SUPERSEDED)
    dollars = calls["gpu_seconds"] / 3600 * dollars_per_hour
    per_page, per_token = dollars / calls["asked"], dollars / max(1, calls["output_tokens"])
    unwritten = sum(
        row["calls"] * max(0, _output_limit(row["engine"]) - row["output_tokens"])
        for row in corpus.query(_LOOPS)
    )
    savings = [
        Saving("Routing", pages["routed"], "pages that needed no VLM", pages["routed"] * per_page),
        Saving("Early stops", unwritten, "tokens of loops never written", unwritten * per_token),
        Saving("Reuse", pages["reused"], "pages already paid for", pages["reused"] * per_page),
        Saving(
            "Page-level repair",
            pages["spared"],
            "sound pages of repaired documents not redone",
            pages["spared"] * per_page,
        ),
    ]
    return Cost(
        calls["calls"],
        calls["calls"] / calls["asked"] - 1,
        calls["input_tokens"],
        calls["output_tokens"],
        calls["gpu_seconds"],
        dollars,
        1e6 * dollars / (pages["pages"] + superseded["pages"]),
        savings,
    )


def _output_limit(engine: str) -> int:
    return BUILT_IN.get(engine.removeprefix("vlm:"), PLAIN).output_tokens
