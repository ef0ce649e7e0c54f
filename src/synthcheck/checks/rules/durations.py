"""One date is another plus a duration, which is a column or a constant."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from synthcheck.checks.base import Scope
from synthcheck.checks.constraints.formulas import MONTHS, SECONDS
from synthcheck.checks.rules.columns import Quantity
from synthcheck.checks.rules.dependencies import unless_looked_up
from synthcheck.checks.rules.exceptions import allowance, most_in_sample
from synthcheck.checks.rules.numbers import SAMPLE_NOISE, Term, quantities, sample_of, term_of
from synthcheck.checks.rules.verification import LEAST_NEEDED, CalculatedRule, Verified, verify
from synthcheck.checks.score import Cause
from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, Fields, MemoryTable
from synthcheck.dataset.database import MatchedTable
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.constraints.arithmetic import IsOffDate
from synthcheck.summaries.numeric.extent import Extent
from synthcheck.wording import counted, quote

DAY = SECONDS["days"]
MEAN_MONTH = 365.25 * DAY / 12
AVERAGE_UNITS = {
    12 * MEAN_MONTH: "years of 365.25 days",
    365 * DAY: "years of 365 days",
    MEAN_MONTH: "months of 30.4375 days",
    30 * DAY: "months of 30 days",
}
UNITS: dict[Any, float] = {
    **SECONDS,
    **{name: months * MEAN_MONTH for name, months in MONTHS.items()},
    **{seconds: seconds for seconds in AVERAGE_UNITS},
}
"""Each unit as the constraint DateOffset has it, and about how many seconds it is."""
CALENDAR_SLACK = 4 * DAY
"""How far months by the calendar can be from months of the mean length."""
FIRST_ROWS = 64


@dataclass(frozen=True)
class Offset:
    """How an end follows from a start and any duration, in the terms of `DateOffset`."""

    unit: str | float
    constant: float = 0.0
    tolerance: float = 0.0

    def test(self, fields: Fields) -> IsOffDate:
        """Test the start, any duration, and the end."""
        start, *duration, end = fields
        calendar = self.unit in MONTHS
        unit = MONTHS[str(self.unit)] if calendar else UNITS[self.unit]
        terms = unit, calendar, self.constant, self.tolerance
        return IsOffDate(start, duration[0] if duration else None, end, *terms)


class DurationRule(CalculatedRule):
    question = "Is one date still another plus a duration?"
    cause = Cause(
        "Dates and durations that do not add up",
        "Generate the start and the duration only, and work out the end date afterwards.",
    )

    def __init__(
        self, scope: Scope, terms: Sequence[Quantity], offset: Offset, verified: Verified
    ) -> None:
        start, *duration, end = columns = [term.column for term in terms]
        test = offset.test(tuple(term.synthetic for term in terms))
        super().__init__(scope, start.table, columns, test, verified)
        self.offset = offset
        self.enforce_by(
            "DateOffset",
            start_column_name=start.name,
            end_column_name=end.name,
            **({"duration_column_name": duration[0].name} if duration else {}),
            **vars(offset),
        )

    @classmethod
    async def learn(cls, scope: Scope, table: MatchedTable) -> Sequence[Self]:
        return await unless_looked_up(scope, table, cls._learn(scope, table))

    @classmethod
    async def _learn(cls, scope: Scope, table: MatchedTable) -> list[Self]:
        dates = await quantities(scope, table, "datetime", LEAST_NEEDED)
        if len(dates) < 2:
            return []
        numbers = await quantities(scope, table, "number", LEAST_NEEDED)
        columns, allowed = [*dates, *numbers], int(allowance(table.real_rows))
        lines, terms = await both(sample_of(columns), gather(term_of(scope, n) for n in numbers))
        steps = dict(enumerate(await gather(map(_step, terms)), len(dates)))
        tried = []
        for places, offsets in _plausible(lines, len(dates), steps, allowed):
            if fitting := [o for o in offsets if _fits(o, lines[list(places)], allowed)]:
                tried.append(cls._verify(scope, table, [columns[p] for p in places], fitting))
        # A rule must bring in a new column, or else the others may imply it.
        kept: list[Self] = []
        for rule in sorted(filter(None, await gather(tried)), key=lambda rule: len(rule.columns)):
            if not set(rule.columns) <= {column for other in kept for column in other.columns}:
                kept.append(rule)
        return kept

    @classmethod
    async def _verify(
        cls, scope: Scope, table: MatchedTable, terms: list[Quantity], offsets: list[Offset]
    ) -> Self | None:
        """Take the first way that holds, or one as strict that has fewer exceptions."""
        fields = tuple(term.real for term in terms)
        for _, alike in itertools.groupby(offsets, lambda offset: offset.tolerance):
            some = list(alike)
            tried = await gather(verify(scope, table, o.test(fields), fields) for o in some)
            if held := [(o, found) for o, found in zip(some, tried, strict=True) if found]:
                return cls(scope, terms, *min(held, key=lambda pair: pair[1].exceptions))
        return None

    def claim(self, reveal: bool) -> str:
        start, *duration, end = (quote(column.name) for column in self.columns)
        unit, constant, tolerance = self.offset.unit, self.offset.constant, self.offset.tolerance
        name = unit if isinstance(unit, str) else AVERAGE_UNITS[unit]
        if not duration:
            return f"{end} is {counted(int(constant), name[:-1])} after {start}"
        manner = ", counting both ends" if constant == -1 else ""
        if tolerance >= 0.5:
            manner = (
                ", rounded down" if constant > 0 else ", rounded up" if constant else ", rounded"
            )
        return f"{duration[0]} is the time from {start} to {end} in {name}{manner}"

    def figures(self) -> dict[str, Any]:
        return {"unit": self.offset.unit}


async def _step(term: Term) -> float:
    """Give the step that a duration is rounded to: without one, its seventh digit."""
    if term.error:
        return 2 * term.error
    extent = await Extent(term.number.real)
    size = max(-extent.low, extent.high)
    return 10.0 ** (math.ceil(math.log10(size)) - 6) if 0 < size < math.inf else 1.0


def _roundings(units: list[str | float], step: float) -> list[Offset]:
    """List the ways to count a duration, the strictest first."""
    half = step / 2
    ways = [(0.0, 0.0), *[(-1.0, 0.0)] * (step == 1), (0.0, half), (half, half), (-half, half)]
    return [Offset(unit, *way) for way in (*ways, (0.0, step)) for unit in units]


def _plausible(
    lines: Array, dates: int, steps: dict[int, float], allowed: int
) -> Iterator[tuple[tuple[int, ...], list[Offset]]]:
    """Give the places of a start, any duration and an end that roughly fit, and ways to try."""
    sizes = np.array([*[0.0] * dates, *steps.values()])[:, None]
    for start, end in itertools.permutations(range(dates), 2):
        seconds = (lines[end] - lines[start]) / 1e6
        rows = np.flatnonzero(~np.isnan(seconds))
        if len(rows) <= LEAST_NEEDED / 5 * len(seconds):
            continue
        if (usual := float(np.median(seconds[rows]))) > 0:
            yield (start, end), _constants(usual)
        fitting: dict[int, list[str | float]] = {}
        for unit, length in UNITS.items():
            left = np.arange(dates, len(lines))
            for some in (rows[:FIRST_ROWS], rows):
                values = lines[np.ix_(left, some)]
                slack = sizes[left] + SAMPLE_NOISE * np.abs(values)
                slack += CALENDAR_SLACK / length * (unit in MONTHS)
                with np.errstate(invalid="ignore"):
                    missed = (np.abs(seconds[some] / length - values) > slack).sum(axis=1)
                tested = (~np.isnan(values)).sum(axis=1)
                kept = missed <= most_in_sample(tested, allowed)
                left, tested = left[kept], tested[kept]
            for place in left[tested > LEAST_NEEDED / 5 * len(seconds)].tolist():
                fitting.setdefault(place, []).append(unit)
        for place, units in sorted(fitting.items()):
            yield (start, place, end), _roundings(units, steps[place])


def _constants(seconds: float) -> list[Offset]:
    """Give the whole numbers of a unit that a span may be, the largest unit first."""
    counts = {u: round(seconds / UNITS[u]) for u in ("years", "months", "days", "hours", "minutes")}
    return [Offset(unit, float(count)) for unit, count in counts.items() if count]


def _fits(offset: Offset, lines: Array, allowed: int) -> bool:
    """Tell whether a sample of the start, any duration and the end leaves an offset standing."""
    start, *duration, end = (pl.Series(line, nan_to_null=True) for line in lines)
    cells = [
        start.cast(pl.Int64).cast(pl.Datetime("us")),
        *(each.cast(pl.Float32) for each in duration),
        end.cast(pl.Int64).cast(pl.Datetime("us")),
    ]
    sample = MemoryTable(range(len(cells)), cells.__getitem__, len(start), "")
    missed = offset.test(sample.fields()).fails(Batch()).sum()
    return bool(missed <= most_in_sample((~np.isnan(lines).any(axis=0)).sum(), allowed))
