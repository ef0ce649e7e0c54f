"""Checks that the user sets aside: `TABLE[.COLUMN][:METRIC]`."""

from dataclasses import dataclass

from synthcheck.dataset.database import Database
from synthcheck.errors import InputError
from synthcheck.reports.properties.base import Task
from synthcheck.wording import quote, suggestion


@dataclass(frozen=True)
class Waiver:
    """What one entry covers. A part that is None covers everything."""

    text: str
    table: str | None
    column: str | None
    metric: str | None

    def covers(self, task: Task) -> bool:
        """Tell whether a task is waived."""
        if self.metric not in (None, task.metric):
            return False
        if self.column is None:
            return self.table in (None, task.table, *(column.table for column in task.columns))
        return any((c.table, str(c.name)) == (self.table, self.column) for c in task.columns)


def parse_waiver(text: str, database: Database, metrics: set[str]) -> Waiver:
    """Resolve an entry against the names that exist, since names may hold dots and colons."""
    places: dict[str, tuple[str | None, str | None]] = {"": (None, None), "*": (None, None)}
    for name, table in database.tables.items():
        columns = [str(column) for column in (*table.columns, *table.extra)]
        if len(database.tables) == 1:
            places |= {column: (name, column) for column in columns}
        places |= {f"{name}.{column}": (name, column) for column in columns}
    places |= {name: (name, None) for name in database.tables}
    if text and text in places:
        return Waiver(text, *places[text], None)
    place, _, metric = text.rpartition(":")
    if place in places and metric in metrics:
        return Waiver(text, *places[place], metric)
    if ":" in text and place in places:
        raise InputError(
            f"Cannot ignore {quote(text)}: no such metric.{suggestion(metric, metrics)}"
        )
    raise InputError(
        f"Cannot ignore {quote(text)}: no such table or column."
        + (
            suggestion(place or text, places)
            or f" The first table is {quote(next(iter(database.tables)))}."
        )
    )
