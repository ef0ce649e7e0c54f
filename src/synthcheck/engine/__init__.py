"""Gathers the summaries that metrics ask for, drops repeats, and fills them in shared passes."""

from synthcheck.engine.planner import run

__all__ = ["run"]
