"""Tables whose rows repeat one another more than real rows do."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Self

from synthcheck.checks.base import Group, Scope, TableCheck
from synthcheck.checks.quality.variety import (
    Repeats,
    columns_in_keys,
    grouping_keys,
    is_compared,
    varies,
)
from synthcheck.checks.score import Cause, Context, Score, judged
from synthcheck.dataset.database import MatchedColumn, read_columns
from synthcheck.results import Check
from synthcheck.summaries.base import gather
from synthcheck.summaries.rows.repeats import row_spectrum
from synthcheck.wording import listed, out_of, percent, quote

MATERIAL_SHARE = 0.01
MATERIAL_RATIO = 1.25
"""Extra repeats matter from a share of all rows, if they also raise the repeats by this factor."""
COLLAPSED_SHARE = 0.25
"""A table has collapsed if half of its different rows are gone, and they are such a share of it."""
COLLAPSED_VARIETY = 0.1
"""Where real rows repeat a lot too, it has collapsed if only this share of them is left."""
REPEATED = Cause(
    "Rows that repeat",
    "Draw every row afresh: do not reuse a seed between batches or pad the output with copies, "
    "and retrain a generator that keeps giving the same rows.",
)
COLLAPSED = replace(REPEATED, sweeping=True)


class RepeatedRows(TableCheck):
    question = "Do rows repeat no more than real ones?"
    group = Group.VARIETY
    cause = REPEATED
    scored = False

    @classmethod
    async def plan(cls, scope: Scope) -> Sequence[Self]:
        return [check for check in await super().plan(scope) if check._compared()]

    def _compared(self) -> list[MatchedColumn]:
        keys = columns_in_keys(self.table)
        waived = self.scope.waived_columns(self.table.name, self.metric)
        return [
            column
            for name, column in self.table.columns.items()
            if is_compared(self.scope, column) and name not in keys and str(name) not in waived
        ]

    async def measure(self) -> Score:
        """Compare whole rows, and also rows without the ids and names that are often made up."""
        columns = self._compared()
        fields = await gather(column.read() for column in columns)
        varied = await gather(varies(f[1], c.spec) for f, c in zip(fields, columns, strict=True))
        # A constant column has its own finding, and would make sound rows look repeated.
        whole = list(itertools.compress(columns, varied)) or columns
        core = self._without_labels(whole) or self._without_labels(columns)
        views = [whole] if core in ([], whole) else [whole, core]
        found = await gather(map(self._repeats, views))

        async def judge(alpha: float, repeats: Repeats, view: list[MatchedColumn]) -> Check:
            if repeats.count > repeats.expected or repeats.has_spike(MATERIAL_SHARE, alpha):
                real, _ = await read_columns(view)
                repeats = await repeats.by_entity(real, self.clusters)
            return _judge(repeats, [c for c in columns if c not in view], alpha)

        async def explain(context: Context) -> Check:
            checks = await gather(
                map(partial(judge, context.alpha / len(views)), found, views, strict=True)
            )
            return max(checks, key=lambda check: (check.status == "fail", check.is_finding))

        return Score(min(1.0, *(repeats.kept for repeats in found)), explain=explain)

    def _without_labels(self, columns: list[MatchedColumn]) -> list[MatchedColumn]:
        references = self.scope.database.metadata.references(self.table.name)
        return [
            column
            for column in columns
            if column.spec.statistical or column.spec.sdtype == "text" or column.name in references
        ]

    async def _repeats(self, columns: list[MatchedColumn]) -> Repeats:
        sides = await read_columns(columns)
        real, synthetic = await gather(map(row_spectrum, sides))
        clusters = (
            bool(grouping_keys(self.scope, self.table))
            or any(key[1:] for key in self.table.spec.keys)
            or any(column.spec.sdtype == "id" for column in columns)
        )
        return Repeats(real, synthetic, clusters)


def _judge(repeats: Repeats, left_out: list[MatchedColumn], alpha: float) -> Check:
    rows, count, expected = repeats.synthetic.rows, repeats.count, repeats.expected
    details = repeats.details
    if not count:
        return judged("pass", "No row repeats an earlier one.", details=details)
    message = f"{out_of(count, rows, 'row', 'repeats', 'repeat')} an earlier row"
    names = listed(sorted(quote(column.name) for column in left_out), 3)
    apart = f" (apart from {names})" if left_out else ""
    usual = f"about {expected:,}" if expected else "none"
    message += f"{apart}, where the real data would lead one to expect {usual}."
    excess, beyond_chance = (count - expected) / rows, repeats.direction(alpha / 2) > 0
    many = beyond_chance and (
        (excess >= MATERIAL_SHARE and count >= MATERIAL_RATIO * expected) or repeats.kept <= 0.5
    )
    spike = repeats.has_spike(MATERIAL_SHARE, alpha)
    if not many and not spike:
        if count > expected:
            size = "too small to matter" if beyond_chance else "within what chance gives"
            message += f" The difference is {size}."
        return judged("pass", message, details=details)
    commonest, distinct = repeats.synthetic.commonest, repeats.synthetic.distinct
    if distinct == 1:
        message += " Every row is the same."
    elif spike:
        most = percent(repeats.real.commonest / repeats.real.rows, 2)
        message = f"{message} " * many + (
            f"One row occurs {commonest:,} times{apart * (not many)}, which is "
            f"{percent(commonest / rows)} of the table; no real row makes up more than {most}."
        )
    else:
        fewest = repeats.expected_distinct[0]
        message += f" That leaves {distinct:,} different rows instead of about {fewest:,}."
    severity = max(excess, commonest / rows * spike)
    halved = repeats.kept < 0.5 and excess >= COLLAPSED_SHARE
    if many and (halved or repeats.kept <= COLLAPSED_VARIETY):
        return judged("fail", message, 1 - repeats.kept, cause=COLLAPSED, details=details)
    return judged("warn", message, severity, details=details)
