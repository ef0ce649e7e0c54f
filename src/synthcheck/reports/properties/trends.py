"""The check of each pair of columns, and whether the pair is strong enough to count.

A table of 200 columns has 19,900 pairs, so all that depends on one column is prepared once.
"""

import math
from collections.abc import Iterable, Sequence
from functools import partial

from synthcheck.column_pairs import ContingencySimilarity, CorrelationSimilarity
from synthcheck.column_pairs.statistical.contingency_similarity import compare_pair
from synthcheck.dataset.database import MatchedColumn
from synthcheck.findings.diagnosis import Score, Undefined
from synthcheck.reports.properties.base import MEETS, Settings, Task
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.numeric.moments import CoMoments
from synthcheck.summaries.pairs.contingency import ContingencyTable
from synthcheck.summaries.pairs.pair import Axes, Pair, Variable, axes_of

BINS = 10


async def trend_tasks(
    columns: Sequence[MatchedColumn],
    variables: Sequence[Variable],
    pairs: Iterable[tuple[int, int]],
    settings: Settings,
    labels: dict[str, str],
    needs: Sequence[MatchedColumn] = (),
) -> list[Task]:
    """Plan some pairs of columns, by their places. A task belongs to its second column's table."""

    async def every_axis(bins: int | None, needed: bool) -> list[Axes | None]:
        return await gather(axes_of(variable, bins) for variable in variables if needed)

    mixed = not all(variable.continuous for variable in variables)
    equal, quantile = await gather([every_axis(BINS, mixed), every_axis(None, settings.thorough)])
    threshold = 0 if settings.thorough else settings.real_association_threshold

    def task(i: int, j: int) -> Task:
        two = variables[i], variables[j]
        # The tables of the explanation are counted in the same pass as those of the score.
        tables = Pair(two, (quantile[i], quantile[j])).tables() if settings.thorough else ()
        if two[0].continuous and two[1].continuous:
            metric = CorrelationSimilarity.__name__
            measure = partial(_correlation_trend, *two, settings, tables)
        else:
            metric = ContingencySimilarity.__name__
            pair = Pair(two, (equal[i], equal[j]), threshold)
            measure = partial(_contingency_trend, pair, settings, tables)
        first, second = columns[i], columns[j]
        names = {**labels, "Column 1": first.name, "Column 2": second.name}
        return Task(metric, second.table, (first, second), measure, names, needs)

    return [task(*pair) for pair in pairs]


async def _correlation_trend(
    first: Variable, second: Variable, settings: Settings, tables: Sequence[ContingencyTable]
) -> Score:
    if not settings.thorough:  # A pair that is too weak to count needs no synthetic side.
        real = (await CoMoments(first.real, second.real)).correlation
        if 0 < settings.real_correlation_threshold >= abs(real):
            return Score(math.nan, _correlations({"real": real}, settings))
    measuring = CorrelationSimilarity.measure(first, second)
    try:
        score = (await both(measuring, gather(tables)))[0] if tables else await measuring
    except Undefined as undefined:
        undefined.breakdown = _correlations(undefined.breakdown, settings)
        raise
    return Score(score.value, _correlations(score.breakdown, settings), score.explain)


def _correlations(breakdown: dict[str, float], settings: Settings) -> dict[str, float | bool]:
    threshold, real = settings.real_correlation_threshold, breakdown["real"]
    meets = not threshold or abs(real) > threshold
    synthetic = breakdown["synthetic"] if meets else math.nan
    return {"Real Correlation": real, "Synthetic Correlation": synthetic, MEETS: meets}


async def _contingency_trend(
    pair: Pair, settings: Settings, tables: Sequence[ContingencyTable]
) -> Score:
    if settings.thorough:
        await gather([*tables, *pair.tables()])
    threshold = settings.real_association_threshold
    strength = await pair.association() if threshold else math.nan
    details = {"Real Association": strength, MEETS: not threshold or strength > threshold}
    if details[MEETS] or settings.thorough:
        return await compare_pair(pair, details)
    return Score(math.nan, details)
