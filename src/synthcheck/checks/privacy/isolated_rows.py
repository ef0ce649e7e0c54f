"""Whether a real row that is like no other has a copy or a near copy. See docs/privacy.md."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from synthcheck.checks.base import Group, TableCheck
from synthcheck.checks.privacy.base import beyond_chance, by_name, record_columns
from synthcheck.checks.privacy.exact_copies import same_record
from synthcheck.checks.privacy.neighbourhood import Neighbourhood, neighbourhood, sampled_neighbours
from synthcheck.checks.privacy.people import people_keys
from synthcheck.checks.score import Cause, Context, Score, Undefined
from synthcheck.checks.violations import blame, passing
from synthcheck.columns.column import Array
from synthcheck.results import Check
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.neighbours.outliers import Unusual
from synthcheck.summaries.neighbours.two_nearest import TwoNearest
from synthcheck.summaries.rows.chosen import Failing, IsOneOf, united
from synthcheck.summaries.rows.distinct import Rows
from synthcheck.summaries.rows.matches import REAL, SYNTHETIC, IsCopy, Matches, Rate, SameRow
from synthcheck.summaries.rows.violations import FindViolations
from synthcheck.wording import out_of

MOST_UNUSUAL = 300
UNUSUAL_SHARE = 0.1
MOST_MATCHES = 200
CLOSE_RATIO = 0.05
ISOLATED_QUANTILE = 0.9
MARGIN = 1.5
WIDE_RATIO = 0.25
MOST_BY_CHANCE = 0.01
OUTLIER_RATIO = 0.01
OUTLIER_ALPHA = 0.002
FEWEST_ROWS = 50
EXPOSED = Cause(
    "Unusual real rows are exposed",
    "Remove or coarsen such outliers in the real data and train again, as they are the easiest "
    "people to recognise.",
)


class IsolatedRowCopies(TableCheck):
    question = "Are the most unusual real rows given away?"
    group = Group.COPIED_ROWS
    cause = EXPOSED
    unchecked = "copies of unusual rows"

    async def measure(self) -> Score:
        columns = tuple(by_name(record_columns(self.table, self.scope.database)))
        keys = await people_keys(self.scope.database, self.table.name)
        place = await neighbourhood(columns, keys)
        if place.heights[REAL] < FEWEST_ROWS:
            raise Undefined("real", f"It takes {FEWEST_ROWS} real rows to tell which are unusual.")
        exposed, whole = await _exposed(place, await same_record(self.table, self.scope.database))
        rows = place.heights[SYNTHETIC]
        note = " The most unusual rows and a seeded sample of the others were searched." * (
            not whole
        )
        if len(exposed):
            found = await FindViolations(IsOneOf(place.sides[SYNTHETIC], exposed))
            said = out_of(
                found.count, rows, "row", "is a copy or near copy", "are copies or near copies"
            )
            message = f"{said} of a real row that is extreme, or far from all others.{note}"
            check = replace(blame(found, rows, message, "warn", EXPOSED), values={})
        else:
            check = passing(
                f"Unusual real rows have no more copies or near copies than chance explains.{note}"
            )

        async def explain(context: Context) -> Check:
            return check

        return Score(1 - (check.failed_rows or 0) / rows, explain=explain)


async def _exposed(place: Neighbourhood, rule: SameRow) -> tuple[Array, bool]:
    """Give the hashes of the synthetic rows that expose one, and whether all were searched."""
    sides, unusual = (REAL, SYNTHETIC), Unusual(place.sample, place.continuous)
    sampled, (outliers, matches) = await both(
        gather(sampled_neighbours(place, side) for side in sides),
        both(
            gather(
                place.rows(side, size, unusual)
                for side, size in zip(sides, (10 * MOST_UNUSUAL, MOST_UNUSUAL), strict=True)
            ),
            gather(_copies(place, rule, side) for side in sides),
        ),
    )
    whole = sampled[SYNTHETIC].rows.counts.sum() == place.heights[SYNTHETIC]
    if len(place.blocks) > 1:  # The original of an outlier is an outlier too.
        place = replace(place, reference=united(place.reference, outliers[REAL], matches[REAL]))
    top = min(MOST_UNUSUAL, len(outliers[REAL]), math.ceil(UNUSUAL_SHARE * place.heights[REAL]))
    extreme = [
        place.search(
            rows.slice(
                0, min(MOST_UNUSUAL, int((rows.ranks <= outliers[REAL].ranks[top - 1]).sum()))
            ),
            side,
        )
        for side, rows in enumerate(outliers)
    ]
    real, synthetic = ([sampled[s], extreme[s], place.search(matches[s], s)] for s in sides)
    hashes = [_copied_loners(real, found, place.heights[SYNTHETIC]) for found in synthetic]
    exact = [found.rows.hashes[(found.first == 0) & place.pooled] for found in synthetic]
    exposed = np.concatenate(
        [*hashes, _copied_outliers(extreme[REAL], extreme[SYNTHETIC], place.pooled)]
    )
    return np.setdiff1d(exposed, np.concatenate(exact)), whole


async def _copies(place: Neighbourhood, rule: SameRow, side: int) -> Rows:
    """Choose some of a side's rows that equal a real one. If it has none, that spares a pass."""
    if (await Matches(rule))[side].hits:
        return await place.rows(side, MOST_MATCHES, Failing(IsCopy(rule, side)))
    return (await sampled_neighbours(place, side)).rows.slice(0, 0)


def _copied_loners(real: Sequence[TwoNearest], synthetic: TwoNearest, m: int) -> Array:
    """Give the hashes of synthetic rows that are close to a real row in an empty place.

    The first of `real` is a uniform sample. The place must be emptier than any in which two real
    rows are close, and few of m fresh rows would be both so close and in so empty a place.
    """
    sample, counts = real[0], real[0].rows.counts
    if not len(counts):
        return synthetic.rows.hashes[:0]
    twins = max(found.second[found.ratio <= 3 * CLOSE_RATIO].max(initial=0) for found in real)
    least = max(np.quantile(sample.first, ISOLATED_QUANTILE), MARGIN * twins)
    rows = np.flatnonzero((synthetic.ratio <= CLOSE_RATIO) & (synthetic.second > least))
    ratios = synthetic.ratio[rows]
    # Few real rows have a small ratio, so their share is also scaled down from a wide one.
    scaled = ((sample.ratio <= WIDE_RATIO) @ counts + 1) * ratios / WIDE_RATIO
    as_close = np.maximum((sample.ratio <= 2 * ratios[:, None]) @ counts, scaled) / counts.sum()
    as_empty = ((sample.first >= synthetic.second[rows, None]) @ counts + 1) / counts.sum()
    return np.asarray(synthetic.rows.hashes[rows[m * as_close * as_empty <= MOST_BY_CHANCE]])


def _copied_outliers(real: TwoNearest, synthetic: TwoNearest, pooled: bool) -> Array:
    """Give the hashes of synthetic outliers with a real twin, if real ones have far fewer."""
    close = synthetic.near(OUTLIER_RATIO) if pooled else synthetic.ratio <= OUTLIER_RATIO
    found = Rate(len(np.unique(synthetic.nearest[close])), _trials(synthetic.rows))
    usual = Rate(_trials(real.rows, real.ratio <= OUTLIER_RATIO), _trials(real.rows))
    found = replace(found, rows=max(found.rows, found.hits))
    clear = found.share > 3 * usual.share and beyond_chance(found, usual, OUTLIER_ALPHA)
    return np.asarray(synthetic.rows.hashes[close & clear])


def _trials(rows: Rows, marked: Array | slice = slice(None)) -> float:
    """Count some rows, or their entities if they have any."""
    if rows.owners is None:
        return float(rows.counts[marked].sum())
    return len(np.unique(rows.first_owners[marked]))
