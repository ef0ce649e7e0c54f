"""What reading the columns assumed."""

from synthcheck.dataset.database import Database, settled
from synthcheck.summaries.base import gather
from synthcheck.summaries.rows import IsStray, Offenders
from synthcheck.wording import counted, listed


async def reading_notes(database: Database) -> list[str]:
    """Settle every column's type, and say what that assumed and which real cells did not fit."""
    columns = [column for table in database.tables.values() for column in table.statistical()]
    readings = await gather(map(settled, columns))
    notes = [note for reading in readings for note in reading.notes]
    parsed = [
        (c, r.fields[0])
        for c, r in zip(columns, readings, strict=True)
        if r.fields[0].reading.kind or (c.spec.continuous and r.fields[0].reading.spelling)
    ]
    for (column, field), strays in zip(
        parsed, await gather(Offenders(IsStray(f)) for _, f in parsed), strict=True
    ):
        if strays.count:
            kind = "a date" if column.spec.sdtype == "datetime" else "a number"
            rows = listed(f"{row + 1:,}" for row in strays.rows[:3].tolist())
            where = (
                f" (row{'s' * (strays.count > 1)} {rows}{' and more' * (strays.count > 3)})"
                if rows
                else ""
            )
            notes.append(
                f"In {field.label}, left out {counted(strays.count, 'real cell')} "
                f"that cannot be read as {kind}{where}."
            )
    return notes
