"""Constraints in SDMetrics' form. No file can make one import or run code."""

from synthcheck.checks.constraints.base import BaseConstraint
from synthcheck.checks.constraints.combinations import (
    FixedCombinations,
    FixedMapping,
    FixedNullCombinations,
    MixedScales,
    ReferenceTable,
)
from synthcheck.checks.constraints.conditions import ConditionalBounds
from synthcheck.checks.constraints.families import ChildCount, ChildTotal, ParentInequality
from synthcheck.checks.constraints.formulas import DateOffset, FixedCurve, Formula
from synthcheck.checks.constraints.function import ColumnFormula
from synthcheck.checks.constraints.groups import (
    CarryOverColumns,
    DenormalizedTable,
    SelfReferentialHierarchy,
)
from synthcheck.checks.constraints.numbers import (
    FixedIncrements,
    FixedStep,
    FixedTimeStep,
    OneHotEncoding,
)
from synthcheck.checks.constraints.orders import ChainedInequality, Equality, Inequality, Range
from synthcheck.checks.constraints.references import (
    ForeignToForeignKey,
    ForeignToPrimaryKeySubset,
    PolymorphicRelationship,
    PrimaryToPrimaryKeySubset,
)
from synthcheck.checks.constraints.sequences import (
    ConstantInSequence,
    FinalState,
    MonotonicInSequence,
    RunningTotal,
    UniqueInSequence,
)
from synthcheck.errors import ConstraintNotApplicableError

load_constraint_from_dict = BaseConstraint.load_constraint_from_dict

__all__ = [
    "BaseConstraint",
    "CarryOverColumns",
    "ChainedInequality",
    "ChildCount",
    "ChildTotal",
    "ColumnFormula",
    "ConditionalBounds",
    "ConstantInSequence",
    "ConstraintNotApplicableError",
    "DateOffset",
    "DenormalizedTable",
    "Equality",
    "FinalState",
    "FixedCombinations",
    "FixedCurve",
    "FixedIncrements",
    "FixedMapping",
    "FixedNullCombinations",
    "FixedStep",
    "FixedTimeStep",
    "ForeignToForeignKey",
    "ForeignToPrimaryKeySubset",
    "Formula",
    "Inequality",
    "MixedScales",
    "MonotonicInSequence",
    "OneHotEncoding",
    "ParentInequality",
    "PolymorphicRelationship",
    "PrimaryToPrimaryKeySubset",
    "Range",
    "ReferenceTable",
    "RunningTotal",
    "SelfReferentialHierarchy",
    "UniqueInSequence",
    "load_constraint_from_dict",
]
