"""Constraints in SDMetrics' form. None of them imports or runs code."""

from synthcheck.multi_table.statistical.constraints.base import BaseConstraint
from synthcheck.multi_table.statistical.constraints.combinations import (
    FixedCombinations,
    FixedNullCombinations,
    MixedScales,
)
from synthcheck.multi_table.statistical.constraints.error import ConstraintNotApplicableError
from synthcheck.multi_table.statistical.constraints.numbers import FixedIncrements, OneHotEncoding
from synthcheck.multi_table.statistical.constraints.orders import (
    ChainedInequality,
    Inequality,
    Range,
)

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
