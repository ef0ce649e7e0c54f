"""Constraints in SDMetrics' form. None of them imports or runs code."""

from synthcheck.checks.constraints.base import BaseConstraint
from synthcheck.checks.constraints.combinations import (
    FixedCombinations,
    FixedMapping,
    FixedNullCombinations,
    MixedScales,
)
from synthcheck.checks.constraints.conditions import ConditionalBounds
from synthcheck.checks.constraints.families import ChildCount, ChildTotal, ParentInequality
from synthcheck.checks.constraints.formulas import DateOffset, FixedCurve, Formula
from synthcheck.checks.constraints.numbers import (
    FixedIncrements,
    FixedStep,
    FixedTimeStep,
    OneHotEncoding,
)
from synthcheck.checks.constraints.orders import ChainedInequality, Equality, Inequality, Range
from synthcheck.errors import ConstraintNotApplicableError

load_constraint_from_dict = BaseConstraint.load_constraint_from_dict

__all__ = [
    "BaseConstraint",
    "ChainedInequality",
    "ChildCount",
    "ChildTotal",
    "ConditionalBounds",
    "ConstraintNotApplicableError",
    "DateOffset",
    "Equality",
    "FixedCombinations",
    "FixedCurve",
    "FixedIncrements",
    "FixedMapping",
    "FixedNullCombinations",
    "FixedStep",
    "FixedTimeStep",
    "Formula",
    "Inequality",
    "MixedScales",
    "OneHotEncoding",
    "ParentInequality",
    "Range",
    "load_constraint_from_dict",
]
