"""Which charts a result carries, and which checks each of them illustrates."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from synthcheck.charts.categories import category_bars
from synthcheck.charts.grids import pair_grid
from synthcheck.charts.histograms import continuous_chart, sizes_chart
from synthcheck.checks.base import BaseCheck
from synthcheck.checks.sequences import SequenceCheck
from synthcheck.dataset.database import Database, MatchedColumn
from synthcheck.metadata import Relationship
from synthcheck.results import Check
from synthcheck.results.charts import Charts, Distribution, Grid, Histogram, Picture
from synthcheck.summaries.base import both, gather, shared
from synthcheck.summaries.keys.links import Children
from synthcheck.summaries.pairs.pair import pair_of
from synthcheck.summaries.rows.predicates import RowTest

MOST_GRIDS = 12
"""So many of each area's worst findings about two columns, or about sequences, get a picture."""

Subject = MatchedColumn | Relationship


def subjects(database: Database) -> list[Subject]:
    """Give the columns and relationships that have a distribution to draw."""
    tables = {n: t for n, t in database.tables.items() if t.real_rows and t.synthetic_rows}
    columns = [c for table in tables.values() for c in table.statistical() if not c.absent]
    links = [
        link
        for link in database.metadata.relationships
        if {link.parent, link.child} <= tables.keys() and database.has_keys(link)
    ]
    return [*columns, *links]


@shared
async def distribution(subject: Subject, database: Database, reveal: bool) -> Distribution:
    """Chart a column, or the numbers of children in a relationship."""
    if isinstance(subject, Relationship):
        links = await gather(side.read() for side in database.links(subject))
        before, after = await gather(map(Children, links))
        histogram, bars = sizes_chart(before, after, reveal)
        return replace(_undrawn(subject), histogram=histogram, bars=bars)
    real, synthetic = await subject.read()
    if subject.spec.continuous:
        chart = await continuous_chart(real, synthetic, reveal)
    else:
        chart = Histogram(), await category_bars(real, synthetic, reveal, private=database.private)
    return Distribution(subject.table, str(subject.name), *chart)


def _undrawn(link: Relationship) -> Distribution:
    key = " & ".join(map(str, link.child_key))
    return Distribution(link.child, key, Histogram(), [], parent=link.parent)


async def illustrate(
    database: Database,
    measured: Sequence[BaseCheck],
    checks: Sequence[Check],
    reveal: bool,
    every: bool,
) -> Charts:
    """Chart `every` subject or only those with a finding, and the worst pairs of columns."""
    about: dict[Subject, list[int]] = defaultdict(list)
    pairs = defaultdict(list)
    drawable = dict.fromkeys(subjects(database))
    for place, (subject, check) in enumerate(zip(measured, checks, strict=True)):
        link, columns = subject.link, subject.columns
        if isinstance(subject, SequenceCheck):
            continue
        if link is not None or len(columns) == 1:
            about[link or columns[0]].append(place)
        if (
            check.is_finding
            and len(columns) == 2
            and {*columns, link or columns[0]} <= drawable.keys()
        ):
            pairs[check.area].append((check.status != "fail", -check.severity, place))
    chosen = [s for s in drawable if every or any(checks[place].is_finding for place in about[s])]
    worst = [place for some in pairs.values() for *_, place in sorted(some)[:MOST_GRIDS]]
    (charts, grids), pictures = await both(
        both(
            gather(distribution(subject, database, reveal) for subject in chosen),
            gather(_grid(measured[place], checks[place], reveal) for place in worst),
        ),
        _sequence_pictures(measured, checks, reveal),
    )
    placed = (replace(g, check=place) for place, g in zip(worst, grids, strict=True) if g)
    drawn = dict(zip(chosen, charts, strict=True))
    drawn |= {link: drawn.get(link) or _undrawn(link) for link in database.metadata.relationships}
    return Charts(
        [replace(chart, checks=about[subject]) for subject, chart in drawn.items()],
        [grid for grid in placed if _shows_fault(grid, checks[grid.check])],
        pictures,
    )


async def _sequence_pictures(
    measured: Sequence[BaseCheck], checks: Sequence[Check], reveal: bool
) -> list[Picture]:
    """Draw each area's worst findings about sequences, and the checks that are always drawn."""
    drawable = {
        place: subject
        for place, subject in enumerate(measured)
        if isinstance(subject, SequenceCheck) and subject.score.undefined is None
    }
    found = defaultdict(list)
    for place in drawable:
        if (check := checks[place]).is_finding:
            found[check.area].append((check.status != "fail", -check.severity, place))
    worst = {place for some in found.values() for *_, place in sorted(some)[:MOST_GRIDS]}
    chosen = [place for place, each in drawable.items() if place in worst or each.always_drawn]
    pictures = await gather(drawable[place].chart(reveal) for place in chosen)
    return [replace(each, check=place) for place, each in zip(chosen, pictures, strict=True)]


def _shows_fault(grid: Grid, check: Check) -> bool:
    """Tell whether a grid is fine enough to show a good part of the rows that a check blames."""
    if grid.faulty or check.failed_rows is None or check.score is None:
        return True
    return bool(np.abs(np.subtract(grid.real, grid.synthetic)).sum() / 2 >= (1 - check.score) / 2)


async def _grid(subject: BaseCheck, check: Check, reveal: bool) -> Grid | None:
    first, second = await subject.variables()
    axes = (await pair_of(first, second, bins=None)).materialised
    if axes is None:
        return None
    own_rows = isinstance(check.test, RowTest) and all(
        axis.field.table is check.test.shown[0].table for _, axis in axes
    )
    return await pair_grid(axes, reveal, test=check.test if own_rows else None)
