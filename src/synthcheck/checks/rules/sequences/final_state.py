"""A category that no other follows within a sequence, such as a closed account."""

import itertools
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from synthcheck.checks.base import Scope
from synthcheck.checks.constraints.sequences import final_claim
from synthcheck.checks.redaction import common_values, may_show
from synthcheck.checks.rules.sequences.base import SequenceRule, is_rare
from synthcheck.checks.sequences import Sequences
from synthcheck.columns.tagged import python_values
from synthcheck.dataset.database import MatchedColumn
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.values import known_counts
from synthcheck.summaries.rows.lookups import ByValue
from synthcheck.summaries.rows.predicates import IsAmong
from synthcheck.summaries.sequences.rules import Crossings, LeavesState

MOST_STATES = 100


class FinalStateRule(SequenceRule):
    question = "Does a final state stay final?"
    value: Any

    @classmethod
    async def proposals(cls, scope: Scope, sequences: Sequences) -> Sequence[Self]:
        columns = (column for column in sequences.values if column.spec.discrete)
        found = await gather(cls._of_column(scope, sequences, column) for column in columns)
        return list(itertools.chain(*found))

    @classmethod
    async def _of_column(
        cls, scope: Scope, sequences: Sequences, column: MatchedColumn
    ) -> list[Self]:
        fields = await column.read()
        counts = await known_counts(fields[0])
        if (
            counts is None
            or not 2 <= len((counts := counts.present().in_order()).counts) <= MOST_STATES
        ):
            return []
        crossings, common = await both(
            Crossings(sequences.sides[0], ByValue(fields[0], counts.values)),
            common_values(fields[0], counts.values, counts.counts),
        )
        (entries, exits), rows = crossings[:, 1:-1], counts.counts
        # How often each state would be left, at the rate of all the other rows.
        by_chance = rows * np.minimum(
            (exits.sum() - exits) / (rows.sum() - rows), 1 - rows / rows.sum()
        )
        rules = []
        for at in np.flatnonzero(common & may_show(entries)).tolist():
            if is_rare(exits[at], rows[at], by_chance[at]):
                rule, final = cls(scope, sequences, column), counts.values.slice(at, 1)
                (rule.value,) = python_values(final)
                plain = rule.value if isinstance(rule.value, str | int | float) else str(rule.value)
                rule.enforce_by(
                    "FinalState", column_name=column.name, value=plain, **sequences.parameters()
                )
                sides = zip(sequences.sides, fields, strict=True)
                tests = [LeavesState(timeline, IsAmong(field, final)) for timeline, field in sides]
                rules.append(rule.propose(tests, float(rows[at]), float(by_chance[at])))
        return rules

    def claim(self, reveal: bool) -> str:
        sequences = self.sequences
        return final_claim(self.columns[0], self.value, sequences.key, sequences.index)
