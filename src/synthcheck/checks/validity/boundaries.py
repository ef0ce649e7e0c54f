"""Numbers and dates beyond their bounds, and cells that are not of their column's type."""

import re
from functools import partial
from typing import Any

import numpy as np

from synthcheck.checks.base import ColumnCheck, Group
from synthcheck.checks.redaction import position, shareable
from synthcheck.checks.score import Cause, Context, Score, Undefined, require_rows
from synthcheck.checks.significance import chance_beyond_range
from synthcheck.checks.violations import (
    NONE_REAL,
    blame,
    blame_unless_real,
    passing,
    violation_rate,
)
from synthcheck.columns.column import Array
from synthcheck.columns.numbers import Fractional
from synthcheck.columns.table import Field
from synthcheck.dataset.bounds import declared_bound
from synthcheck.dataset.text_formats import likely_cause
from synthcheck.results import Check
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls, Dtype
from synthcheck.summaries.numeric.extent import Extent, Outside, Range
from synthcheck.summaries.numeric.order import order_statistics
from synthcheck.summaries.rows.predicates import IsInvalid, IsOutside
from synthcheck.summaries.rows.violations import FindViolations
from synthcheck.wording import listed, out_of, quote

FEWEST_ROWS = 8
TAIL_ROWS = 20
TAIL_REACH = 2.5
UNLIKELY = 0.002
INVALID_NAMED = 3
OUT_OF_RANGE = Cause(
    "Values out of range",
    "Have the generator keep to the real range, or clip or drop these values.",
)


class BoundaryAdherence(ColumnCheck):
    group = Group.DATA_VALIDITY
    cause = OUT_OF_RANGE
    picture = "distribution"

    async def applies(self) -> bool:
        return self.spec.continuous and self.column.name != self.table.spec.sequence_index

    async def measure(self) -> Score:
        spec = self.spec
        bounds = spec.range_min, spec.range_max, spec.range_is_nullable
        return await boundary_adherence(*await self.column.read(), *bounds, spec.datetime_format)


async def boundary_adherence(
    real: Field,
    synthetic: Field,
    range_min: Any = None,
    range_max: Any = None,
    range_is_nullable: bool | None = None,
    datetime_format: str | None = None,
) -> Score:
    """Score the share of synthetic values within the real or declared bounds."""
    sides = real, synthetic
    (real_cells, cells), (seen, extent) = await both(
        gather(map(CountNulls, sides)), gather(map(Extent, sides))
    )
    require_rows(cells.rows)
    low = seen.low if range_min is None else await declared_bound(range_min, real, datetime_format)
    high = (
        seen.high if range_max is None else await declared_bound(range_max, real, datetime_format)
    )
    if not real_cells.rows and Range(low, high).empty:
        raise Undefined("real", "The real data has no values to take bounds from.")
    if seen.empty and (range_min is None) != (range_max is None):
        low, high = (-low, high) if range_min is None else (low, -high)
    bounds = Range(low, high).widened()
    nullable = bool(real_cells.missing) if range_is_nullable is None else range_is_nullable
    inside = bounds.low <= extent.low and extent.high <= bounds.high
    outside = 0 if inside else int((await Outside(synthetic, bounds)).sum())
    tested = cells.rows - cells.missing if nullable else cells.rows
    declared = range_min is not None, range_max is not None
    explain = partial(_explain, IsOutside(synthetic, bounds, nullable), real, declared)
    return Score(
        (cells.values - min(outside, cells.values)) / tested if tested else 1.0, explain=explain
    )


async def _explain(
    test: IsOutside, real: Field, declared: tuple[bool, bool], context: Context
) -> Check:
    """Say which cells are invalid and why, and whether fresh real data would have them too."""
    synthetic = test.field
    cells, real_cells = await gather(map(CountNulls, (synthetic, real)))
    extent, shape = await both(Extent(synthetic), Dtype(synthetic))
    inside = test.bounds.low <= extent.low and extent.high <= test.bounds.high
    nulls = 0 if test.nullable else cells.missing
    if inside and not nulls and not cells.invalid:
        return passing(
            f"Every value is within the {'declared' if any(declared) else 'real'} range."
        )
    violations, sides = await both(FindViolations(test), Outside(synthetic, test.bounds))
    faults, natural = [], False
    for count, word, end, is_declared in zip(
        sides.tolist(),
        ("below", "above"),
        (test.bounds.low, test.bounds.high),
        declared,
        strict=True,
    ):
        if count:
            limit = "minimum" if word == "below" else "maximum"
            where = f"the {'declared' if is_declared else 'real'} {limit}"
            if context.reveal and np.isfinite(end):
                where += f" of {position(end, shape.values.dtype)}"
            if np.isinf(float(extent.low if word == "below" else extent.high)):
                where += " (infinite)" if count == 1 else " (at least one infinite)"
            faults.append(f"{count:,} {word} {where}")
    breaks_declared = bool((sides * declared).any())
    if faults and not breaks_declared and real_cells.values:
        marks = await order_statistics(real, tail_ranks(real_cells.values))
        natural = like_fresh_data(marks, extent, sides, real_cells.values, cells.values)
    if cells.invalid:
        faults.append(await _describe_invalid(synthetic, real, shape.kind == "number", context))
    if nulls:
        faults.append(f"{nulls:,} missing, in a column that allows no missing values")
    message = (
        f"{out_of(violations.count, cells.rows, 'value', 'is', 'are')} invalid: {listed(faults)}."
    )
    if natural and not nulls and not cells.invalid:
        message = (
            f"{out_of(violations.count, cells.rows, 'value', 'is', 'are')} just outside the real "
            f"range ({listed(faults)}), as in a fresh real sample."
        )
        return blame(violations, cells.rows, message, "warn")
    alike = natural or not sides.any() or breaks_declared
    real_rate = await violation_rate(IsOutside(real, test.bounds, test.nullable))
    excused = int(sides.sum()) if natural else 0
    return blame_unless_real(
        violations, cells.rows, message, real_rate if alike else NONE_REAL, excused
    )


async def _describe_invalid(synthetic: Field, real: Field, numeric: bool, context: Context) -> str:
    found, real_found = await gather(
        FindViolations(IsInvalid(field)) for field in (synthetic, real)
    )
    invalid = list(found.values.to_dict())
    plain = all(re.fullmatch(Fractional.pattern, str(cell).strip()) for cell in invalid[:100])
    if numeric and plain and synthetic.parse_options.text_format is None:
        kind = "stored as text, not as numbers"
    else:
        kind = ("not a number" if numeric else "not a date") + likely_cause(invalid, numeric)
    if not context.reveal:  # Text with digits in it may be a real value, garbled.
        words = [cell for cell in invalid[:20] if not re.search(r"\d", str(cell))]
        fine = await shareable(words, real, real_found.values, context.private)
        invalid = [word for word, safe in zip(words, fine, strict=True) if safe]
    examples = f" ({', '.join(map(quote, invalid[:INVALID_NAMED]))})" if invalid else ""
    return f"{found.count:,} {kind}{examples}"


def tail_ranks(n: int) -> list[int]:
    """Give the ranks of each end, of a value a little way in from it, and of the median."""
    depth = min(TAIL_ROWS, n // 4)
    return [0, depth, n // 2, n - 1 - depth, n - 1]


def like_fresh_data(marks: list[float], synthetic: Range, sides: Array, n: int, m: int) -> bool:
    """Tell whether the values outside the real range are as few and as near as fresh ones."""
    if n < FEWEST_ROWS or chance_beyond_range(int(sides.sum()), n, m) < UNLIKELY:
        return False
    low, inner_low, middle, inner_high, high = map(float, marks)
    reach = TAIL_REACH + np.log1p(m / n) / 3
    ends = [(middle - low, middle - inner_low, middle - synthetic.low)]
    ends += [(high - middle, inner_high - middle, synthetic.high - middle)]
    for count, (extreme, inner, farthest) in zip(sides, ends, strict=True):
        # A long tail thins out by ratios, so the ratio across its last values tells its reach.
        growth = min(extreme / inner, 5.0) ** reach if inner else 1 + reach
        if count and not farthest <= extreme * growth:
            return False
    return True
