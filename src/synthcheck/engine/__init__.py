"""Gathers the summaries that metrics ask for, drops repeats, and fills them in shared passes."""

from synthcheck.engine.budget import limits
from synthcheck.engine.planner import run

__all__ = ["limits", "run"]
