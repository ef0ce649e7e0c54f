"""What reading the columns assumed, and what is odd about the real ones."""

import math

from synthcheck.dataset.database import ColumnPair, Database, settled
from synthcheck.dataset.lookalikes import lookalike_notes
from synthcheck.sources.table import Field
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.census import Census
from synthcheck.summaries.extent import Extent
from synthcheck.summaries.offences import Offenders
from synthcheck.summaries.rows import IsStray
from synthcheck.wording import counted, listed

ROWS_NAMED = 3


async def reading_notes(database: Database) -> list[str]:
    """Give the notes on every column that is compared."""
    columns = (column for table in database.tables.values() for column in table.statistical())
    return [note for notes in await gather(map(_column_notes, columns)) for note in notes]


async def _column_notes(column: ColumnPair) -> list[str]:
    reading = await settled(column)
    notes, real = list(reading.notes), reading.fields[0]
    if column.spec.discrete:
        return [*notes, *await lookalike_notes(reading.fields)]
    cells, extent = await both(Census(real), Extent(real))
    if cells.values and math.inf in (-extent.low, extent.high):
        notes.append(f"The real range is unbounded in {real.label}, which holds an infinite value.")
    if cells.strays:
        notes.append(await _strays_note(real, column.spec.sdtype == "datetime"))
    return notes


async def _strays_note(real: Field, dates: bool) -> str:
    strays = await Offenders(IsStray(real))
    rows = listed(f"{row + 1:,}" for row in strays.rows[:ROWS_NAMED].tolist())
    more = " and more" * (strays.count > ROWS_NAMED)
    where = f" (row{'s' * (strays.count > 1)} {rows}{more})" if rows else ""
    return (
        f"In {real.label}, left out {counted(strays.count, 'real cell')} "
        f"that cannot be read as {'a date' if dates else 'a number'}{where}."
    )
