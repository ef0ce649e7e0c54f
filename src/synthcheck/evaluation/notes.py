"""What reading the columns assumed, and what is odd about the real ones."""

import math

from synthcheck.columns.table import Field
from synthcheck.dataset.database import Database, MatchedColumn, resolved
from synthcheck.dataset.lookalikes import lookalike_notes
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.numeric.extent import Extent
from synthcheck.summaries.rows.predicates import IsInvalid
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
        return [*notes, *await lookalike_notes(parse_options.fields)]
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
