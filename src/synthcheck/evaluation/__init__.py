"""One call from two data sets to a verdict."""

from synthcheck.evaluation.api import compare, evaluate, infer_metadata

__all__ = ["compare", "evaluate", "infer_metadata"]
