"""The state of a workspace as the commands print it."""

from pagemend.evaluation.summary import describe, summarise

__all__ = ["describe", "summarise"]
