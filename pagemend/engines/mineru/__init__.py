"""MinerU, formerly magic-pdf, as an engine. Only its worker processes import it."""

from pagemend.engines.mineru.engine import Mineru
from pagemend.engines.mineru.plan import Plan, plan_mineru

__all__ = ["Mineru", "Plan", "plan_mineru"]
