"""Numbers and dates beyond their bounds, and cells that are not of their column's type."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from synthcheck.checks.base import ColumnCheck, Group
from synthcheck.checks.clusters import INDEPENDENT, Clusters
from synthcheck.checks.labels import unless_label
from synthcheck.checks.redaction import position, shareable
from synthcheck.checks.score import Cause, Context, Score, Undefined, require_rows
from synthcheck.checks.significance import chance_all_synthetic
from synthcheck.checks.validity.missing_cells import NEW_MISSING
from synthcheck.checks.validity.outliers import TAIL_ROWS, judge_ends, tail_ranks
from synthcheck.checks.violations import (
    AS_FEW,
    NONE_REAL,
    blame,
    blame_unless_real,
    passing,
    violation_rate,
)
from synthcheck.columns.numbers import Fractional
from synthcheck.columns.table import Field
from synthcheck.dataset.bounds import declared_bound
from synthcheck.dataset.text_formats import likely_cause
from synthcheck.results import Check
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls, Dtype
from synthcheck.summaries.numeric.extent import Extent, Outside, Range
from synthcheck.summaries.numeric.order import order_statistics
from synthcheck.summaries.rows.predicates import IsInvalid, IsMissing, IsOutside
from synthcheck.summaries.rows.violations import FindViolations
from synthcheck.wording import listed, out_of, quote

INVALID_NAMED = 3
ENDS = "below the {} minimum", "above the {} maximum"
WRONG_TYPE = Cause(
    "Cells that are not numbers or dates",
    "Have the generator write only numbers or dates here, and leave a cell empty if it has none.",
)
OUT_OF_RANGE = Cause(
    "Values out of range",
    "Have the generator keep to the real range, or clip or drop these values.",
)


class BoundaryAdherence(ColumnCheck):
    question = "Are the values within the real range?"
    group = Group.DATA_VALIDITY
    cause = OUT_OF_RANGE
    picture = "distribution"

    async def applies(self) -> bool:
        is_index = self.column.name == self.table.spec.sequence_index
        return self.spec.continuous and (not is_index or self.scope.database.inferred)

    async def measure(self) -> Score:
        spec = self.spec
        bounds = spec.range_min, spec.range_max, spec.range_is_nullable
        score = await boundary_adherence(
            *await self.column.read(), *bounds, spec.datetime_format, clusters=self.clusters
        )
        return unless_label(self, score)


async def boundary_adherence(
    real: Field,
    synthetic: Field,
    range_min: Any = None,
    range_max: Any = None,
    range_is_nullable: bool | None = None,
    datetime_format: str | None = None,
    *,
    clusters: Clusters = INDEPENDENT,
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
    explain = partial(
        _explain,
        IsOutside(synthetic, bounds, nullable),
        real,
        declared,
        range_is_nullable is not None,
        clusters,
    )
    return Score(
        (cells.values - min(outside, cells.values)) / tested if tested else 1.0, explain=explain
    )


async def _explain(
    test: IsOutside,
    real: Field,
    declared: tuple[bool, bool],
    nullable_declared: bool,
    clusters: Clusters,
    context: Context,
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
    numeric, counts = shape.kind == "number", sides.tolist()
    faults = _describe_ends(counts, test.bounds, declared, extent, shape.values.dtype, context)
    # Each kind of fault is excused if fresh real data could bring it, and else has a cause.
    status, why, causes, excused = "pass", "", [], 0
    if (sides * declared).any() or (sides.any() and not real_cells.values):
        causes.append(OUT_OF_RANGE)
    elif sides.any():
        sizes = real_cells.values, cells.values
        marks, units, n, m = await _independent(test, real, counts, *sizes, clusters)
        status, why = judge_ends(marks, extent, units, n, m, context.alpha, numeric)
        causes += [OUT_OF_RANGE] * (status == "fail")
        excused += sum(counts) * (status != "fail")
    if nulls:
        forbidden = real_cells.missing or nullable_declared
        faults.append(
            f"{nulls:,} missing, where "
            f"{'the metadata allows' if forbidden else 'the real column has'} none"
        )
        effect = await clusters.violation_effect(IsMissing(synthetic))
        chance = chance_all_synthetic(nulls / effect, real_cells.rows / effect, cells.rows / effect)
        if forbidden or chance < context.alpha:
            causes.append(NEW_MISSING)
        else:
            excused += nulls
    if cells.invalid:
        faults.append(await _describe_invalid(synthetic, real, numeric, context))
        causes.insert(0, WRONG_TYPE)
    state = "invalid" if causes else "unlike any real one" if nulls else "outside the real range"
    lead = out_of(violations.count, cells.rows, "value", "is", "are")
    message = f"{lead} {state}: {listed(faults)}." + f" {why}" * bool(why)
    if causes:
        real_rate = await violation_rate(IsOutside(real, test.bounds, test.nullable))
        alike = real_rate if status != "fail" else NONE_REAL
        check = blame_unless_real(violations, cells.rows, message, causes[0], alike, excused)
    elif nulls:
        check = blame(violations, cells.rows, f"{message} {AS_FEW}", "warn", NEW_MISSING)
    elif status == "warn":
        check = blame(violations, cells.rows, message, "warn", OUT_OF_RANGE)
    else:
        check = blame(violations, cells.rows, f"{message} Fresh real data does that too.", "pass")
    figures = {
        "below": counts[0],
        "above": counts[1],
        "missing": nulls,
        "unreadable": cells.invalid,
    }
    # With no readable value left, every other finding on the column follows from this one.
    sweeping = check.status == "fail" and bool(cells.invalid) and not cells.values
    return replace(check, details=check.details | figures, sweeping=sweeping)


async def _independent(
    test: IsOutside, real: Field, counts: list[int], n: int, m: int, clusters: Clusters
) -> tuple[list[float], list[float], int, float]:
    """Give the real tails, the counts beyond them and both sizes, as if rows were independent."""
    effect = await clusters.effect(real, ordered=True)
    size = max(round(n / effect), min(n, TAIL_ROWS))
    ranks = [rank * (n - 1) // max(size - 1, 1) for rank in tail_ranks(size)]
    marks, together = await both(
        order_statistics(real, ranks),
        clusters.violation_effect(replace(test, nullable=True), effect),
    )
    fresh = m * size / n
    return marks, [min(count / together, fresh) for count in counts], size, fresh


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


def _describe_ends(
    counts: list[int],
    bounds: Range,
    declared: tuple[bool, bool],
    extent: Range,
    dtype: pl.DataType,
    context: Context,
) -> list[str]:
    ends = zip(counts, declared, (bounds.low, bounds.high), (extent.low, extent.high), strict=True)
    faults = []
    for (count, is_declared, bound, farthest), words in zip(ends, ENDS, strict=True):
        where = words.format("declared" if is_declared else "real")
        if context.reveal and np.isfinite(bound):
            where += f" of {position(bound, dtype)}"
        if np.isinf(float(farthest)):
            where += " (infinite)" if count == 1 else " (at least one infinite)"
        faults += [f"{count:,} {where}"] * bool(count)
    return faults
