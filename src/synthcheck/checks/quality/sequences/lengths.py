"""Sequences with other numbers of rows, down to a table that is all one sequence."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from synthcheck.checks.base import Group
from synthcheck.checks.quality.distribution import compare_sizes
from synthcheck.checks.quality.sequences.base import bars
from synthcheck.checks.redaction import may_show
from synthcheck.checks.score import Cause, Context, Score, judged
from synthcheck.checks.sequences import SequenceCheck, Sequences
from synthcheck.dataset.database import MatchedColumn
from synthcheck.results import Check
from synthcheck.results.charts import Picture
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.values import ValueCounts
from synthcheck.summaries.keys.uniqueness import GroupSizes
from synthcheck.wording import counted, percent

COLLAPSED = Cause(
    "Sequences that have merged or fallen apart",
    "Give the generator the sequence key, so that it makes a new key for each sequence and "
    "repeats it on all of its rows.",
    sweeping=True,
)
MERGED_FROM = 5
"""A sequence has swallowed others if it is so many times as long as the longest real one."""
CLASSES = np.r_[1:6, np.outer(10 ** np.arange(10), [7, 10, 15, 20, 30, 50]).ravel()]


class SequenceLength(SequenceCheck):
    question = "Are the sequences as long as real ones?"
    group = Group.SEQUENCES
    always_drawn = True
    cause = Cause(
        "Sequences of other lengths",
        "Draw the length of each sequence from the real distribution of those lengths.",
    )

    @classmethod
    async def subjects(cls, sequences: Sequences) -> Sequence[Sequence[MatchedColumn]]:
        return [] if sequences.assumed else [()]  # A parent's number of children has its own check.

    async def _lengths(self) -> list[ValueCounts]:
        return await gather(GroupSizes(side.key) for side in self.sequences.sides)

    async def measure(self) -> Score:
        real, synthetic = await self._lengths()
        if real.rows and not synthetic.rows:
            message = f"No synthetic row has a value for {self.sequences.owner}."
            return Score(0.0, explain=lambda _: _collapsed(message))
        score = compare_sizes(real, synthetic, "the number of rows", "sequences")

        async def explain(context: Context) -> Check:
            assert score.explain is not None
            message = self._collapse(real, synthetic, context)
            check = await (_collapsed(message) if message else score.explain(context))
            check = check if message else self.cause.given_to(check)
            counts = {"real_sequences": real.rows, "synthetic_sequences": synthetic.rows}
            return replace(check, details=check.details | counts)

        return replace(score, explain=explain)

    def _collapse(self, real: ValueCounts, synthetic: ValueCounts, context: Context) -> str | None:
        """Say so if most rows are in far longer sequences than any real one, or all are alone."""
        owner, (before, after) = (
            self.sequences.owner,
            (s.values.to_numpy() for s in (real, synthetic)),
        )
        rows = after * synthetic.counts
        merged = after >= MERGED_FROM * before.max()
        if may_show(real.rows) and 2 * rows[merged].sum() > rows.sum():
            share = percent(rows[merged].sum() / rows.sum())
            return (
                f"{share} of the synthetic rows belong to "
                f"{counted(int(synthetic.counts[merged].sum()), 'value')} of {owner} with at least "
                f"{MERGED_FROM} times as many rows as any of the {real.rows:,} real ones has."
            )
        several = 1 - real.counts[before == 1].sum() / real.rows
        if (
            after.max() == 1
            and several >= 0.5
            and 0.5 ** min(real.rows, rows.sum()) < context.alpha
        ):
            return (
                f"Each synthetic {owner} has a single row, but {percent(several)} of the real ones "
                "have several."
            )
        return None

    async def chart(self, reveal: bool) -> Picture:
        counts = [
            np.bincount(
                CLASSES.searchsorted(side.values.to_numpy(), "right") - 1,
                side.counts,
                len(CLASSES) - 1,
            )
            for side in await self._lengths()
        ]
        labels = [
            counted(low, "row") if low + 1 == past else f"{low:,} to {past - 1:,} rows"
            for low, past in itertools.pairwise(CLASSES.tolist())
        ]
        return Picture("Sequences by their length", bars(labels, counts, counts[0], reveal))


async def _collapsed(message: str) -> Check:
    return judged("fail", message, 1.0, cause=COLLAPSED)
