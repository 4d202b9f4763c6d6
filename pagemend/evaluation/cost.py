"""What the VLM cost, and what not calling it saved. Counts are the ledger's; dollars are estimates."""

from typing import NamedTuple

from pagemend.wording import counted
from pagemend.workspace.ledger import Ledger

PAPER_DOLLARS_PER_MILLION = 176
"""The olmOCR paper's figure: an L40S at $0.79 an hour, with 12% retries."""
_SAVINGS = (
    ("Routing", "routed", "page", "that needed no VLM"),
    ("Early stops", "unwritten_tokens", "token", "of loops never written"),
    ("Reuse", "reused", "page", "already paid for"),
    ("Page-level repair", "spared", "page", "of repaired documents not redone"),
)


class Saving(NamedTuple):
    name: str
    amount: int
    description: str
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


def estimate_cost(ledger: Ledger, dollars_per_hour: float) -> Cost | None:
    """None if no VLM was ever called."""
    (spent,) = ledger.query("SELECT * FROM spending")
    if not spent["calls"]:
        return None
    dollars = spent["server_seconds"] / 3600 * dollars_per_hour
    prices = {"page": dollars / spent["pages_sent"], "token": dollars / max(1, spent["output_tokens"])}
    savings = [
        Saving(name, spent[column], f"{counted(spent[column], unit)} {what}", spent[column] * prices[unit])
        for name, column, unit, what in _SAVINGS
    ]
    return Cost(
        spent["calls"],
        spent["calls"] / spent["pages_sent"] - 1,
        spent["input_tokens"],
        spent["output_tokens"],
        spent["server_seconds"],
        dollars,
        1e6 * dollars / max(1, spent["pages"]),
        savings,
    )
