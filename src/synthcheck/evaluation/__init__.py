"""One call from two data sets to a verdict."""

from synthcheck.evaluation.entry import evaluate
from synthcheck.evaluation.inference import infer_metadata

__all__ = ["evaluate", "infer_metadata"]
