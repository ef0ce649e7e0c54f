"""A column that never changes within a sequence, such as a patient's year of birth."""

import itertools
from collections.abc import Sequence
from typing import Self

from synthcheck.checks.base import Scope
from synthcheck.checks.constraints.sequences import constant_claim
from synthcheck.checks.rules.columns import MOST_VALUES
from synthcheck.checks.rules.sequences.base import SequenceRule, is_rare
from synthcheck.checks.sequences import Sequences
from synthcheck.dataset.database import MatchedColumn
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.values import FewCounts
from synthcheck.summaries.sequences.rules import CountMoves, DiffersInSequence


class ConstantRule(SequenceRule):
    question = "Does what never changes in a sequence stay the same?"
    needs_order = False

    @classmethod
    async def proposals(cls, scope: Scope, sequences: Sequences) -> Sequence[Self]:
        async def propose(column: MatchedColumn) -> list[Self]:
            fields = await column.read()
            moves, counts = await both(
                CountMoves(sequences.sides[0], fields[0]), FewCounts(fields[0], MOST_VALUES)
            )
            rows = None if counts is None else counts.present().counts
            differing = 1.0 if rows is None else 1 - rows.max(initial=0) / max(rows.sum(), 1)
            trials, by_chance = moves.followers, moves.followers * differing
            changes = moves.rises + moves.falls
            if not is_rare(changes // 2, trials, by_chance):  # A row makes at most two.
                return []
            rule = cls(scope, sequences, column)
            key = sequences.parameters(index=False)
            rule.enforce_by("ConstantInSequence", column_name=column.name, **key)
            tests = list(map(DiffersInSequence, sequences.sides, fields, strict=True))
            # Slips are single rows. A change that lasts, such as a move, shows that it can happen.
            rule.most_exceptions = changes if sequences.ordered else 0
            return [rule.propose(tests, trials, by_chance)]

        return list(itertools.chain(*await gather(map(propose, sequences.values))))

    def claim(self, reveal: bool) -> str:
        return constant_claim(self.columns[0], self.sequences.key)
