"""MinerU, formerly magic-pdf, as an engine. Only its worker processes import it."""

from pagemend.engines.mineru.engine import Mineru
from pagemend.engines.mineru.plan import plan_mineru

__all__ = ["Mineru", "plan_mineru"]
