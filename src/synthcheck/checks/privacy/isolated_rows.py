"""Whether a real row that is like no other has a copy or a near copy. See docs/privacy.md."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from synthcheck.checks.base import Group, TableCheck
from synthcheck.checks.privacy.base import by_name, record_columns
from synthcheck.checks.privacy.exact_copies import same_record
from synthcheck.checks.privacy.neighbourhood import Neighbourhood, neighbourhood, sampled_neighbours
from synthcheck.checks.score import Cause, Context, Score, Undefined
from synthcheck.checks.violations import blame, passing
from synthcheck.results import Check
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.neighbours.outliers import Unusual
from synthcheck.summaries.neighbours.two_nearest import TwoNearest
from synthcheck.summaries.rows.chosen import ChosenRows, Failing, IsOneOf, united
from synthcheck.summaries.rows.distinct import Rows
from synthcheck.summaries.rows.matches import REAL, SYNTHETIC, IsCopy, SameRow
from synthcheck.summaries.rows.violations import FindViolations
from synthcheck.wording import out_of

MOST_UNUSUAL = 200
MOST_MATCHES = 200
CLOSE_RATIO = 0.05
ISOLATED_QUANTILE = 0.9
MARGIN = 1.5
FEWEST_ROWS = 50
EXPOSED = Cause(
    "Unusual real rows are exposed",
    "Drop these rows, and remove or coarsen such outliers before training, as they are the "
    "easiest people to recognise.",
)


class IsolatedRowCopies(TableCheck):
    group = Group.COPIED_ROWS
    cause = EXPOSED
    unchecked = "copies of unusual rows"

    async def measure(self) -> Score:
        columns = tuple(by_name(record_columns(self.table, self.scope.database)))
        place = await neighbourhood(columns)
        if place.heights[REAL] < FEWEST_ROWS:
            raise Undefined("real", f"It takes {FEWEST_ROWS} real rows to tell which are unusual.")
        real, synthetic = await _suspects(place, await same_record(self.table, self.scope.database))
        least = _least_isolation(real)
        exposed = [s.rows.hashes[(s.ratio <= CLOSE_RATIO) & (s.second > least)] for s in synthetic]
        test, rows = (
            IsOneOf(place.sides[SYNTHETIC], np.concatenate(exposed)),
            place.heights[SYNTHETIC],
        )
        if not len(test.hashes):
            message = "No copy or near copy was found of a real row that is far from all others."
            check = passing(message)
        else:
            found = await FindViolations(test)
            said = out_of(
                found.count, rows, "row", "is a copy or near copy", "are copies or near copies"
            )
            message = (
                f"{said} of a real row that is far from all other real rows. Real rows that have "
                "so close a neighbour are all in more crowded places."
            )
            check = replace(blame(found, rows, message, "warn", EXPOSED), values={})

        if synthetic[1:]:
            searched = "The most unusual rows and a seeded sample of the others were searched."
            check = replace(check, message=f"{check.message} {searched}")

        async def explain(context: Context) -> Check:
            return check

        return Score(1 - (check.failed_rows or 0) / rows, explain=explain)


async def _suspects(place: Neighbourhood, rule: SameRow) -> list[list[TwoNearest]]:
    """Search from a sample of each side, and from its most unusual rows and exact matches."""
    unusual = Unusual(place.sample, place.continuous)

    async def more(side: int) -> Rows:
        fields = place.sides[side]
        outliers = ChosenRows(fields, MOST_UNUSUAL, unusual)
        return united(
            *await both(outliers, ChosenRows(fields, MOST_MATCHES, Failing(IsCopy(rule, side))))
        )

    sampled, extra = await both(
        gather(sampled_neighbours(place, side) for side in (REAL, SYNTHETIC)),
        gather(map(more, (REAL, SYNTHETIC))),
    )
    if len(place.blocks) > 1:
        # An outlier's original is an outlier too.
        outliers = await ChosenRows(place.sides[REAL], 10 * MOST_UNUSUAL, unusual)
        place = replace(place, reference=united(place.reference, outliers, extra[REAL]))
    return [
        [found]
        if found.rows.counts.sum() == place.heights[side]
        else [found, place.search(rows, side)]
        for side, (found, rows) in enumerate(zip(sampled, extra, strict=True))
    ]


def _least_isolation(real: Sequence[TwoNearest]) -> float:
    """Give the distance to all other rows from which a close neighbour is no longer chance."""
    usual = np.quantile(real[0].first, ISOLATED_QUANTILE) if len(real[0].rows) else np.inf
    twins = max(found.second[found.ratio <= 3 * CLOSE_RATIO].max(initial=0) for found in real)
    return float(max(usual, MARGIN * twins))
