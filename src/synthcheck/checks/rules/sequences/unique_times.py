"""A sequence has one row for each time."""

from collections.abc import Sequence
from typing import Self

from synthcheck.checks.base import Scope
from synthcheck.checks.constraints.sequences import unique_claim
from synthcheck.checks.rules.columns import MOST_VALUES
from synthcheck.checks.rules.sequences.base import SequenceRule, is_rare
from synthcheck.checks.sequences import Sequences
from synthcheck.summaries.base import both
from synthcheck.summaries.counts.values import FewCounts
from synthcheck.summaries.keys.uniqueness import GroupSizes
from synthcheck.summaries.sequences.rules import CountMoves, RepeatsTime


class UniqueTimeRule(SequenceRule):
    question = "Does a sequence have one row for each time?"

    @classmethod
    async def proposals(cls, scope: Scope, sequences: Sequences) -> Sequence[Self]:
        real, index = sequences.sides[0], sequences.index
        if real.index is None or index is None:
            return []
        declared = {frozenset(key) for key in sequences.table.spec.keys}
        if any(key <= {column.name for column in (*sequences.key, index)} for key in declared):
            return []
        moves, (times, lengths) = await both(
            CountMoves(real, real.index),
            both(FewCounts(real.index, MOST_VALUES), GroupSizes(real.key)),
        )
        by_chance = 0.0
        if times is not None and moves.steps:
            # The rows that would repeat a time of their sequence, if times were dealt at random.
            counts, sizes = times.present().counts, lengths.values.to_numpy()
            kinds = 1 / ((counts / counts.sum()) ** 2).sum()
            by_chance = lengths.counts @ (sizes - kinds * (1 - (1 - 1 / kinds) ** sizes))
        if not is_rare(moves.followers - moves.steps, moves.followers, by_chance):
            return []
        rule = cls(scope, sequences, index)
        rule.enforce_by("UniqueInSequence", **sequences.parameters())
        tests = list(map(RepeatsTime, sequences.sides))
        # Fine times hardly ever meet, rule or none. Many rows at one time are as wrong either way.
        return [rule.propose(tests, moves.followers, moves.followers)]

    def claim(self, reveal: bool) -> str:
        return unique_claim(self.sequences.key, self.columns[0])
