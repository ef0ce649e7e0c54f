"""Checks and results: plain data that can be saved, loaded and shown without the tables."""

from synthcheck.results.check import AREAS, Check, Status
from synthcheck.results.result import Comparison, Result, load

__all__ = ["AREAS", "Check", "Comparison", "Result", "Status", "load"]
