"""What the rules of sequences share: the evidence that they need, their cause and their picture."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from synthcheck.checks.base import Group, Scope
from synthcheck.checks.constraints.base import Applied
from synthcheck.checks.rules.base import Bonferroni, LearnedRule
from synthcheck.checks.rules.exceptions import allowance
from synthcheck.checks.score import Cause
from synthcheck.checks.sequences import FEWEST_SEQUENCES, SequenceCheck, Sequences, sequences_of
from synthcheck.dataset.database import MatchedTable
from synthcheck.results.charts import Bar, Picture
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.keys.uniqueness import GroupSizes
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.rows.violations import CountViolations, ViolatingEntities


class SequenceRule(LearnedRule, SequenceCheck):
    """A rule of each sequence. A subclass gives its `proposals`, which the real rows then verify.

    Attributes:
        trials: The real rows that could have broken it.
        evidence: How many of them would have, if the rule were no more than luck.
        most_exceptions: A limit on the real rows that break it, beside the usual allowance.
    """

    group = Group.SEQUENCE_RULES
    cause = Cause(
        "Impossible sequences",
        "Use a generator for sequences, give it the sequence key and index, and repair or drop the "
        "sequences that break the rule.",
    )
    scored = LearnedRule.scored
    needs_order = True
    most_exceptions = math.inf

    @classmethod
    async def proposals(cls, scope: Scope, sequences: Sequences) -> Sequence[Self]:
        """Give the rules that a first look at the real rows does not refute."""
        raise NotImplementedError

    def propose(self, tests: Sequence[RowTest], trials: float, evidence: float) -> Self:
        """Take the tests of the real and the synthetic rows, and the grounds for the rule."""
        self.real_test, self.test = tests
        self.trials, self.evidence = trials, evidence
        return self

    @classmethod
    async def learn(cls, scope: Scope, table: MatchedTable) -> Sequence[Self]:
        sequences = await sequences_of(scope.database, table.name)
        if sequences is None or (cls.needs_order and not sequences.ordered):
            return []
        bar = Bonferroni.of(scope.database)
        proposed = [
            rule
            for rule in await cls.proposals(scope, sequences)
            if bar.admits(rule.trials, rule.evidence)
        ]
        if not proposed:
            return []
        # The synthetic rows are tested at once, so that they need no pass of their own.
        lengths, (exceptions, _) = await both(
            GroupSizes(sequences.sides[0].key),
            both(
                gather(rule.exceptions() for rule in proposed),
                gather(CountViolations(rule.test) for rule in proposed),
            ),
        )
        if lengths.counts[lengths.values.to_numpy() > 1].sum() < FEWEST_SEQUENCES:
            return []
        return [
            rule
            for rule, broken in zip(proposed, exceptions, strict=True)
            if broken <= rule.most_exceptions
            and is_rare(broken, rule.trials, rule.evidence)
            and bar.admits(rule.trials, rule.evidence, broken)
        ]

    def repeats(self, declared: Applied) -> bool:
        assert self.constraint is not None
        theirs = declared.constraint
        parameters = self.constraint["parameters"] | {"table_name": theirs.table_name}
        return theirs.name == self.constraint["class_name"] and all(
            getattr(theirs, name) == value for name, value in parameters.items()
        )

    async def chart(self, reveal: bool) -> Picture:
        assert self.real_test is not None
        keys = [side.key for side in self.sequences.sides]
        lengths, found = await both(
            gather(map(GroupSizes, keys)),
            gather(map(ViolatingEntities, (self.real_test, self.test), keys, strict=True)),
        )
        real, synthetic = (
            round(broken.count / max(every.rows, 1), 5)
            for broken, every in zip(found, lengths, strict=True)
        )
        bars = [Bar("keep it", 1 - real, 1 - synthetic), Bar("break it", real, synthetic)]
        return Picture("Sequences by whether they keep the rule", bars)


def is_rare(exceptions: int, trials: float, by_chance: float) -> bool:
    """Tell whether a rule may have so many real exceptions."""
    return bool(exceptions <= allowance(np.array(trials), np.array(by_chance)))
