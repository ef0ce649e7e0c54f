"""A number or date that never falls within a sequence, such as an age, or that never rises."""

import itertools
from collections.abc import Sequence
from typing import Self

from synthcheck.checks.base import Scope
from synthcheck.checks.constraints.sequences import monotonic_claim
from synthcheck.checks.rules.columns import MOST_VALUES, quantity
from synthcheck.checks.rules.sequences.base import SequenceRule, is_rare
from synthcheck.checks.sequences import Sequences
from synthcheck.dataset.database import MatchedColumn
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.values import FewCounts
from synthcheck.summaries.sequences.rules import CountMoves, GoesBack


class MonotonicRule(SequenceRule):
    question = "Does what only rises or falls in a sequence still do so?"
    rising: bool

    @classmethod
    async def proposals(cls, scope: Scope, sequences: Sequences) -> Sequence[Self]:
        async def propose(column: MatchedColumn) -> list[Self]:
            if (read := await quantity(column)) is None:
                return []
            moves, counts = await both(
                CountMoves(sequences.sides[0], read.real), FewCounts(read.real, MOST_VALUES)
            )
            if column.spec.discrete and counts is not None and len(counts.present().counts) <= 2:
                return []  # One of the two values is then a final state.
            by_chance = (moves.rises + moves.falls) / 2
            if not is_rare(min(moves.rises, moves.falls), moves.steps, by_chance):
                return []
            rule = cls(scope, sequences, column)
            rule.rising = moves.rises > moves.falls
            rule.enforce_by(
                "MonotonicInSequence",
                column_name=column.name,
                **sequences.parameters(),
                increasing=rule.rising,
            )
            sides = zip(sequences.sides, (read.real, read.synthetic), strict=True)
            tests = [GoesBack(timeline, field, rule.rising) for timeline, field in sides]
            return [rule.propose(tests, moves.steps, by_chance)]

        return list(itertools.chain(*await gather(map(propose, sequences.values))))

    def claim(self, reveal: bool) -> str:
        sequences = self.sequences
        return monotonic_claim(self.columns[0], self.rising, sequences.key, sequences.index)
