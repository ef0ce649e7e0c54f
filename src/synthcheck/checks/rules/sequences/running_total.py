"""A number that is the one before it plus or minus another, such as an account's balance."""

import itertools
from collections.abc import Sequence
from typing import Self

from synthcheck.checks.base import Scope
from synthcheck.checks.constraints.sequences import running_claim
from synthcheck.checks.rules.numbers import quantities, term_of
from synthcheck.checks.rules.sequences.base import SequenceRule
from synthcheck.checks.score import Cause
from synthcheck.checks.sequences import Sequences
from synthcheck.summaries.base import gather
from synthcheck.summaries.sequences.running_totals import SIGNS, BreaksRunningTotal, RunningTotals

MOST_NUMBERS = 40
SAMPLED_STEPS = 5000
MOST_OFF = 0.05
"""A sample with more of its steps off refutes the rule. All the rows then have the last word."""
FEWEST_STEPS = 20


class RunningTotalRule(SequenceRule):
    question = "Does a running total still follow its changes?"
    cause = Cause(
        "Running totals that do not add up",
        "Generate only the changes and each first total, and add them up afterwards.",
    )
    added: bool

    @classmethod
    async def proposals(cls, scope: Scope, sequences: Sequences) -> Sequence[Self]:
        table = sequences.table
        read = await quantities(scope, table, "number", 0.5)
        numbers = [number for number in read if number.column in sequences.values]
        if not 2 <= len(numbers) <= MOST_NUMBERS:
            return []
        terms = await gather(term_of(scope, number) for number in numbers)
        errors = tuple(term.error_as_operand for term in terms)
        share = min(SAMPLED_STEPS / table.real_rows, 1)
        fields = tuple(number.real for number in numbers)
        counts = await RunningTotals(sequences.sides[0], fields, errors, share)
        rules = []
        for first, second in itertools.permutations(range(len(numbers)), 2):
            steps, *off = counts[first, second].tolist()
            # If the other sign fits too, the changes are lost in the total's rounding.
            if steps < FEWEST_STEPS or min(off) > MOST_OFF * steps or 2 * max(off) < steps:
                continue
            total, change, sign = numbers[first], numbers[second], SIGNS[off.index(min(off))]
            tolerance = float(f"{2 * errors[first] + errors[second]:.12g}")
            rule = cls(scope, sequences, total.column, change.column)
            rule.added = sign > 0
            rule.enforce_by(
                "RunningTotal",
                column_name=total.column.name,
                change_column_name=change.column.name,
                **sequences.parameters(),
                added=rule.added,
                tolerance=tolerance,
            )
            sides = (total.real, change.real), (total.synthetic, change.synthetic)
            tests = [
                BreaksRunningTotal(timeline, *side, sign, tolerance)
                for timeline, side in zip(sequences.sides, sides, strict=True)
            ]
            rules.append(rule.propose(tests, steps / share, max(off) / share))
        return rules

    def claim(self, reveal: bool) -> str:
        return running_claim(self.columns, self.added, self.sequences.key, self.sequences.index)
