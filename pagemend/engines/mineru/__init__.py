"""MinerU, formerly magic-pdf, as an engine. Only its worker processes import it."""

from pagemend.engines.mineru.engine import open_mineru
from pagemend.engines.mineru.plan import Plan, plan_mineru

__all__ = ["Plan", "open_mineru", "plan_mineru"]
