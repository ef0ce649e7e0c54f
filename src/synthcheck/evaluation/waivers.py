"""Checks that the user sets aside: `TABLE[.COLUMN][:METRIC]`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from synthcheck.checks import catalogue
from synthcheck.checks.base import BaseCheck
from synthcheck.dataset.database import Database, MatchedColumn
from synthcheck.errors import InputError
from synthcheck.results import Check
from synthcheck.results.check import Waived
from synthcheck.wording import quote, suggestion


@dataclass(frozen=True)
class Waiver:
    """What one entry covers. A part that is None covers everything."""

    text: str
    table: str | None
    column: str | None
    metric: str | None

    def covers(self, check: Check, columns: Sequence[MatchedColumn]) -> bool:
        """Tell whether a check on some columns is waived."""
        if self.metric not in (None, check.metric):
            return False
        if self.column is None:
            return self.table in (None, check.table, *(column.table for column in columns))
        return any((c.table, str(c.name)) == (self.table, self.column) for c in columns)


class Waivers:
    """The entries of `ignore`, resolved against the data."""

    def __init__(
        self, texts: Sequence[str], reasons: Mapping[str, str], database: Database
    ) -> None:
        self._reasons = reasons
        metrics = {kind.metric for kind in catalogue.classes()} if texts else set()
        self._waivers = [_parse(text, database, metrics) for text in texts]

    def columns(self, table: str, metric: str) -> set[str | None]:
        """Name the columns of a table that are waived for a metric."""
        return {w.column for w in self._waivers if w.table == table and w.metric in (None, metric)}

    def apply(self, subject: BaseCheck | None, check: Check) -> Check:
        """Set a check aside if an entry covers it."""
        columns = subject.columns if subject else ()
        waiver = next((each for each in self._waivers if each.covers(check, columns)), None)
        if waiver is None:
            return check
        reason = self._reasons.get(waiver.text)
        why = f" ({reason.strip().rstrip('.')})" if reason else ""
        message = f"Waived by {quote(waiver.text)}{why}. {check.message}"
        return replace(
            check,
            status="not_applicable",
            message=message,
            severity=0.0,
            waived=True,
            waiver=Waived(waiver.text, check.status, check.cause),
            cause=None,
            advice=None,
            sweeping=False,
        )


def _parse(text: str, database: Database, metrics: set[str]) -> Waiver:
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
            f"Cannot ignore {quote(text)}: no check has that name.{suggestion(metric, metrics)}"
        )
    raise InputError(
        f"Cannot ignore {quote(text)}: no such table or column."
        + (
            suggestion(place or text, places)
            or f" The first table is {quote(next(iter(database.tables)))}."
        )
    )
