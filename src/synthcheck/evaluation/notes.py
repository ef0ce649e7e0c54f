"""What reading the columns assumed, and what is odd about the real ones."""

import math

import polars as pl

from synthcheck.columns.normalise import fold
from synthcheck.columns.table import Field, Fields
from synthcheck.dataset.database import Database, MatchedColumn, resolved
from synthcheck.dataset.resolve import MOST_CATEGORIES
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls, kind_of
from synthcheck.summaries.counts.values import known_counts
from synthcheck.summaries.numeric.extent import Extent
from synthcheck.summaries.rows.predicates import IsAmong, IsInvalid
from synthcheck.summaries.rows.violations import FindViolations
from synthcheck.wording import counted, listed

ROWS_NAMED = 3


async def reading_notes(database: Database) -> list[str]:
    """Give the notes on every column that is compared."""
    columns = (column for table in database.tables.values() for column in table.statistical())
    return [note for notes in await gather(map(_column_notes, columns)) for note in notes]


async def _column_notes(column: MatchedColumn) -> list[str]:
    parse_options = await resolved(column)
    notes, real = list(parse_options.notes), parse_options.fields[0]
    if column.spec.discrete:
        return [*notes, *await _lookalike_notes(parse_options.fields)]
    cells, extent = await both(CountNulls(real), Extent(real))
    if cells.values and math.inf in (-extent.low, extent.high):
        notes.append(f"The real range is unbounded in {real.label}, which holds an infinite value.")
    if cells.invalid:
        notes.append(await _invalid_note(real, column.spec.sdtype == "datetime"))
    return notes


async def _invalid_note(real: Field, dates: bool) -> str:
    invalid = await FindViolations(IsInvalid(real))
    rows = listed(f"{row + 1:,}" for row in invalid.rows[:ROWS_NAMED].tolist())
    more = " and more" * (invalid.count > ROWS_NAMED)
    where = f" (row{'s' * (invalid.count > 1)} {rows}{more})" if rows else ""
    return (
        f"In {real.label}, left out {counted(invalid.count, 'real cell')} "
        f"that cannot be read as {'a date' if dates else 'a number'}{where}."
    )


async def _lookalike_notes(fields: Fields) -> tuple[str, ...]:
    """Note real values of which the other side has only a variant, without revealing them."""
    if len(fields) < 2 or await kind_of(fields[0]) != "text":
        return ()
    real, other = await gather(map(known_counts, fields[:2]))
    if real is None or other is None or len(real.counts) > MOST_CATEGORIES:
        return ()
    ours, theirs = (set(counts.present().values.to_list()) for counts in (real, other))
    if ours <= theirs:
        return ()
    usual = set(map(_plain, ours & theirs))
    odd = [value for value in ours - theirs if _plain(value) in usual]
    if not odd:
        return ()
    found = await FindViolations(IsAmong(fields[0], pl.Series(odd)))
    first = "".join(f", first at row {row + 1:,}" for row in found.rows[:1].tolist())
    return (
        f"In {fields[0].label}, another category is written with other letter case, spaces, "
        f"letter width or a final period in {counted(found.count, 'real cell')}{first}. "
        "Text is compared exactly, so the synthetic data counts as lacking that spelling.",
    )


def _plain(text: str) -> str:
    return fold(text, keep_accents=True).rstrip(".\0")
