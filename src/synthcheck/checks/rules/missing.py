"""A column is missing exactly when another has certain values, or is missing or present."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from synthcheck.checks.base import Scope
from synthcheck.checks.constraints.base import Applied
from synthcheck.checks.constraints.combinations import (
    CATEGORY_SDTYPES,
    FixedCombinations,
    FixedNullCombinations,
)
from synthcheck.checks.rules.base import LearnedRule
from synthcheck.checks.rules.dependencies import Dependency, find_dependencies, shown_values
from synthcheck.checks.score import Context
from synthcheck.dataset.database import MatchedTable
from synthcheck.results import Check
from synthcheck.wording import quote

VALUES_NAMED = 4


class MissingRule(LearnedRule):
    question = "Are values missing in the same cases as real ones?"

    def __init__(self, scope: Scope, found: Dependency) -> None:
        source, target = found.source, found.target
        super().__init__(scope, source.column.table, (source.column, target.column))
        self.found, self.test, self.real_test = found, found.test, found.real_test
        self.trials, self.evidence = self.table.real_rows * found.tested_share, found.evidence
        self._is_categorical = source.is_null_flag or source.column.spec.sdtype in CATEGORY_SDTYPES
        if self._is_categorical:
            names, by_value = [column.name for column in self.columns], not source.is_null_flag
            self.enforce_by(
                "FixedNullCombinations", column_names=names, fix_category_values=by_value
            )
        else:
            self.enforce_by(
                "FixedMapping",
                source_column_name=source.column.name,
                target_column_name=target.column.name,
                determines="missing",
            )

    @classmethod
    async def learn(cls, scope: Scope, table: MatchedTable) -> Sequence[Self]:
        found, kept = await find_dependencies(scope, table)
        return [cls(scope, found[pair]) for pair in kept if found[pair].target.is_null_flag]

    def repeats(self, declared: Applied) -> bool:
        if isinstance(declared.constraint, FixedNullCombinations) and self._is_categorical:
            return declared.constraint.fix_category_values or self.found.source.is_null_flag
        return isinstance(declared.constraint, FixedCombinations) or super().repeats(declared)

    async def judge(self, context: Context) -> Check:
        source = self.found.source
        self._shown = {} if source.is_null_flag else await shown_values(source, context.reveal)
        return await super().judge(context)

    def claim(self, reveal: bool) -> str:
        """Say when the column is missing, or when it is present if that is shorter."""
        source, target, answers = self.found.source, self.found.target, self.found.answers
        subject, other = quote(target.column.name), quote(source.column.name)
        if source.is_null_flag:
            state = "missing" if answers.groups[1] else "present"
            return f"{subject} is missing exactly when {other} is {state}"
        present, missing = (np.flatnonzero(answers.groups == gap).tolist() for gap in (0, 1))
        state, groups = (
            ("missing", missing) if len(missing) <= len(present) else ("present", present)
        )
        shown = self._shown
        if len(groups) > VALUES_NAMED or not all(group in shown for group in groups):
            values = f"has one of {len(groups):,} values" if groups[1:] else "has a certain value"
        else:
            values = "is " + " or ".join(quote(shown[group]) for group in groups)
        return f"{subject} is {state} exactly when {other} {values}"
