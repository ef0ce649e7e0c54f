"""Constraints in SDMetrics' form. None of them imports or runs code."""

from synthcheck.checks.constraints.base import BaseConstraint
from synthcheck.checks.constraints.combinations import (
    FixedCombinations,
    FixedNullCombinations,
    MixedScales,
)
from synthcheck.checks.constraints.numbers import FixedIncrements, OneHotEncoding
from synthcheck.checks.constraints.orders import ChainedInequality, Inequality, Range
from synthcheck.errors import ConstraintNotApplicableError

load_constraint_from_dict = BaseConstraint.load_constraint_from_dict

__all__ = [
    "BaseConstraint",
    "ChainedInequality",
    "ConstraintNotApplicableError",
    "FixedCombinations",
    "FixedIncrements",
    "FixedNullCombinations",
    "Inequality",
    "MixedScales",
    "OneHotEncoding",
    "Range",
    "load_constraint_from_dict",
]
