"""Pairs of numbers or dates whose correlation has changed."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Self

import numpy as np

from synthcheck.arguments import check_threshold
from synthcheck.checks.clusters import EntitySample
from synthcheck.checks.quality.pairs.base import PairCheck
from synthcheck.checks.quality.pairs.dependence import Dependence
from synthcheck.checks.quality.pairs.effects import correlation_effect
from synthcheck.checks.score import Fresh, Score, Undefined
from synthcheck.checks.significance import chance_constant, fresh_values
from synthcheck.columns.table import Field
from synthcheck.errors import ConstantInputError, InputError, SynthcheckError
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.keys.links import Joined
from synthcheck.summaries.numeric.derived import ranked
from synthcheck.summaries.numeric.extent import Extent
from synthcheck.summaries.numeric.moments import CoMomentMatrix, CoMoments, JointSpread
from synthcheck.summaries.pairs.pair import Variable
from synthcheck.summaries.rows.repeats import value_spectrum
from synthcheck.wording import quote


class CorrelationSimilarity(PairCheck):
    question = "Do two numbers rise and fall together as real ones do?"

    @staticmethod
    def applies(first: Variable, second: Variable) -> bool:
        return first.continuous and second.continuous

    @property
    def is_strong(self) -> bool:
        threshold = self.scope.real_correlation_threshold
        return not threshold or abs(self.score.breakdown["real"]) > threshold

    @classmethod
    async def measure_all(cls, checks: Sequence[Self]) -> Sequence[Score]:
        """Screen the real correlations first: in a report, a weak pair needs no synthetic side."""
        if not checks or checks[0].scope.thorough:
            return await super().measure_all(checks)
        moments = await gather(
            CoMoments(c.first.variable.real, c.second.variable.real) for c in checks
        )
        real = np.array([each.correlation for each in moments])
        weak = np.abs(real) <= (checks[0].scope.real_correlation_threshold or -1)
        strong = iter(await super().measure_all(list(itertools.compress(checks, ~weak))))
        return [
            Score(math.nan, {"real": r}) if w else next(strong)
            for r, w in zip(real.tolist(), weak, strict=True)
        ]

    @classmethod
    async def measure_stacked(cls, checks: Sequence[Self]) -> dict[Self, Score]:
        by_table = defaultdict(list)
        for check in checks:
            by_table[check.first.variable.real.table].append(check)
        parts = await gather(map(cls._measure_matrix, by_table.values()))
        return {check: score for part in parts for check, score in part.items()}

    @classmethod
    async def _measure_matrix(cls, checks: list[Self]) -> dict[Self, Score]:
        variables = dict.fromkeys(m.variable for c in checks for m in (c.first, c.second))
        place = {variable: number for number, variable in enumerate(variables)}
        sides = tuple(v.real for v in variables), tuple(v.synthetic for v in variables)
        moments, nulls = await both(
            gather(map(CoMomentMatrix, sides)), gather(CountNulls(side[0]) for side in sides)
        )
        figures = np.array([*(side.correlations() for side in moments), moments[0].totals[0]])
        scores = {}
        for check in checks:
            first, second = check.first.variable, check.second.variable
            before, after, complete = figures[:, place[first], place[second]].tolist()
            if not math.isnan(before + after):
                size = fresh_values(complete, nulls[0].rows, nulls[1].rows)
                effect = correlation_effect(check.first.sample, first.real, second.real)
                expected = _expected(before, complete, size, effect)
                scores[check] = _score(first, second, before, after, expected)
        return scores

    async def measure(self) -> Score:
        measuring = correlation_similarity(
            self.first.variable, self.second.variable, sample=self.first.sample
        )
        # The tables that explain the score are counted in the same pass.
        tables = self.quantile_pair().tables() if self.scope.thorough else ()
        return (await both(measuring, gather(tables)))[0] if tables else await measuring


async def correlation_similarity(
    first: Variable,
    second: Variable,
    coefficient: str = "Pearson",
    real_correlation_threshold: float = 0,
    *,
    sample: EntitySample | None = None,
) -> Score:
    """Score one minus half the difference between the real and the synthetic correlation."""
    if coefficient not in ("Pearson", "Spearman"):
        raise InputError("coefficient must be 'Pearson' or 'Spearman'.")
    check_threshold(real_correlation_threshold, "real_correlation_threshold")
    sides = [(first.real, second.real), (first.synthetic, second.synthetic)]
    columns = await gather(ranked(*side) for side in sides) if coefficient == "Spearman" else sides
    (real, synthetic), null_counts = await both(
        gather(CoMoments(*side) for side in columns), gather(CountNulls(side[0]) for side in sides)
    )
    before, after = real.correlation, synthetic.correlation
    breakdown = {"real": before, "synthetic": math.nan}
    if math.isnan(before):
        raise Undefined("real", *await _why_not(sides[0], real, "real"), breakdown)
    n, m = (cells.rows for cells in null_counts)
    size = fresh_values(real.first.count, n, m)
    expected = _expected(before, real.first.count, size, correlation_effect(sample, *sides[0]))

    async def fresh() -> Fresh | None:
        chance = await _chance_undefined(sides[0], size, synthetic.first.count, sample)
        return Fresh(expected, chance) if m else None

    if math.isnan(after):
        why = await _why_not(sides[1], synthetic, "synthetic")
        raise Undefined("synthetic", *why, breakdown, fresh)
    if 0 < real_correlation_threshold >= abs(before):
        raise Undefined("neither", "The real correlation is below the threshold.", None, breakdown)
    return _score(first, second, before, after, expected)


def _score(first: Variable, second: Variable, before: float, after: float, fresh: float) -> Score:
    breakdown = {"real": before, "synthetic": after}
    return Score(1 - abs(before - after) / 2, breakdown, Dependence(first, second, fresh))


def _expected(correlation: float, n: float, m: float, effect: float) -> float:
    """Give the score of m fresh rows, if n real ones have this correlation."""
    noise = math.sqrt(2 / math.pi * (1 / n + 1 / m))
    return max(1 - (1 - correlation**2) * noise * math.sqrt(effect) / 2, 0)


async def _chance_undefined(
    real: tuple[Field, Field], expected: float, rows: int, sample: EntitySample | None
) -> float:
    """Give the chance that fresh data has under two complete rows, or a constant in so many."""
    if rows < 2:
        return math.exp(-expected) * (1 + expected)
    spectra = await gather(map(value_spectrum, real))
    effects = (sample.of_values(field)[1].typical if sample else 1 for field in real)
    return max(
        chance_constant(each.things, each.rows, rows, effect)
        for each, effect in zip(spectra, effects, strict=True)
    )


async def _why_not(
    fields: tuple[Field, Field], spread: JointSpread, side: str
) -> tuple[str, type[SynthcheckError] | None]:
    among = " in the joined rows" * isinstance(fields[0].table, Joined)
    for field, extent in zip(fields, await gather(map(Extent, fields)), strict=True):
        if not extent.width:
            return (
                f"The {side} column {quote(field.name)} is constant{among}, so it has no "
                "correlation.",
                ConstantInputError,
            )
    if spread.first.count < 2:
        return f"Fewer than two {side} rows have a usable value in both columns.", InputError
    return f"A column is constant in the {side} rows that have both values.", None
