"""One call from two data sets to a verdict."""

from synthcheck.evaluation.entry import compare, evaluate
from synthcheck.evaluation.inference import infer_metadata

__all__ = ["compare", "evaluate", "infer_metadata"]
