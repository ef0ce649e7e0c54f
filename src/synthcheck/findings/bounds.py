"""Values beyond their bounds, and cells that are not of their column's type."""

import re

import numpy as np

from synthcheck.columns.column import Array
from synthcheck.columns.numbers import Fractional
from synthcheck.columns.table import Field
from synthcheck.dataset.invalid_cells import likely_cause
from synthcheck.findings.chance import about_as_common, chance_beyond_range
from synthcheck.findings.diagnosis import Context, Diagnosis, blaming, out_of, passing
from synthcheck.findings.disclosure import position, shareable
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls, Dtype
from synthcheck.summaries.counts.values import ValueCounts
from synthcheck.summaries.numeric.extent import Extent, Outside, Range
from synthcheck.summaries.numeric.order import order_statistics
from synthcheck.summaries.rows.predicates import HasChildrenOutside, IsInvalid, IsOutside
from synthcheck.summaries.rows.violations import CountViolations, FindViolations
from synthcheck.wording import counted, listed, quote

FEWEST_ROWS = 8
TAIL_ROWS = 20
TAIL_REACH = 2.5
UNLIKELY = 0.002
STRAYS_NAMED = 3


async def explain_bounds(
    test: IsOutside, real: Field, declared: tuple[bool, bool], context: Context
) -> Diagnosis:
    """Say which cells are invalid and why, and whether fresh real data would have them too."""
    synthetic = test.field
    cells, real_cells = await gather(map(CountNulls, (synthetic, real)))
    extent, shape = await both(Extent(synthetic), Dtype(synthetic))
    inside = test.bounds.low <= extent.low and extent.high <= test.bounds.high
    gaps = 0 if test.nullable else cells.missing
    if inside and not gaps and not cells.invalid:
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
        marks = await order_statistics(real, _tail_ranks(real_cells.values))
        natural = _like_fresh_data(marks, extent, sides, real_cells.values, cells.values)
    if cells.invalid:
        faults.append(await _describe_strays(synthetic, real, shape.kind == "number", context))
    if gaps:
        faults.append(f"{gaps:,} missing, in a column that allows no missing values")
    message = (
        f"{out_of(violations.count, cells.rows, 'value', 'is', 'are')} invalid: {listed(faults)}."
    )
    if natural and not gaps and not cells.invalid:
        message = (
            f"{out_of(violations.count, cells.rows, 'value', 'is', 'are')} just outside the real "
            f"range ({listed(faults)}), as in a fresh real sample."
        )
        return blaming(violations, cells.rows, message, warn_only=True)
    real_faults = await CountViolations(IsOutside(real, test.bounds, test.nullable))
    unexplained = violations.count - (int(sides.sum()) if natural else 0)
    alike = natural or not sides.any() or breaks_declared
    usual = alike and about_as_common(real_faults, real_cells.rows, unexplained, cells.rows)
    if real_faults:
        message += f" The real data has {counted(real_faults, 'such cell')} too."
    return blaming(violations, cells.rows, message, warn_only=usual)


async def explain_children(
    test: HasChildrenOutside, real: ValueCounts, synthetic: ValueCounts, context: Context
) -> Diagnosis:
    """Say how many parents have fewer or more children than any real one."""
    sizes, bounds = synthetic.values.to_numpy(), test.bounds
    sides = np.array(
        [synthetic.counts @ (sizes < bounds.low), synthetic.counts @ (sizes > bounds.high)]
    )
    if not sides.any():
        return passing("Every parent's number of children is within the real range.")
    ways = listed(
        f"{count:,} with {way}" + (f" than {end:,}" if context.reveal else "")
        for count, way, end in zip(
            sides.tolist(), ("fewer", "more"), (bounds.low, bounds.high), strict=True
        )
        if count
    )
    marks = real.at_ranks(_tail_ranks(real.rows))
    # Counts move in whole steps, so one child beyond an end is as near as a count can be.
    extent = Range(sizes.min() + 1, sizes.max() - 1)
    natural = _like_fresh_data(marks, extent, sides, real.rows, synthetic.rows)
    lead = out_of(int(sides.sum()), synthetic.rows, "parent", "has", "have")
    message = f"{lead} a number of children outside the real range ({ways})"
    message += ", as in a fresh real sample." if natural else "."
    return blaming(await FindViolations(test), synthetic.rows, message, warn_only=natural)


def _tail_ranks(n: int) -> list[int]:
    """Give the ranks of each end, of a value a little way in from it, and of the median."""
    depth = min(TAIL_ROWS, n // 4)
    return [0, depth, n // 2, n - 1 - depth, n - 1]


def _like_fresh_data(marks: list[float], synthetic: Range, sides: Array, n: int, m: int) -> bool:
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


async def _describe_strays(synthetic: Field, real: Field, numeric: bool, context: Context) -> str:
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
    examples = f" ({', '.join(map(quote, invalid[:STRAYS_NAMED]))})" if invalid else ""
    return f"{found.count:,} {kind}{examples}"
