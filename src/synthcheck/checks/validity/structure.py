"""Tables and columns that only one side has, and columns whose type has changed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from synthcheck.checks.base import Group, Scope, TableCheck
from synthcheck.checks.score import Cause, Context, Score, judged
from synthcheck.checks.violations import passing
from synthcheck.columns.dates import DATE_FORMATS
from synthcheck.columns.table import Field
from synthcheck.dataset.database import MatchedColumn, MatchedTable
from synthcheck.dataset.resolve import for_parsing
from synthcheck.dataset.text_formats import AmbiguousFormatError, best_format
from synthcheck.results import Check
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.nulls import CountNulls, kind_of, rough_kind_of
from synthcheck.wording import listed, quote

KINDS = {
    "number": "numbers",
    "boolean": "numbers",
    "datetime": "dates",
    "text": "text",
    "nested": "nested values",
}
CHANGED_TYPE = Cause(
    "Columns of another type", "Convert the column back to the real column's type before saving."
)


class TableStructure(TableCheck):
    group = Group.DATA_STRUCTURE
    cause = CHANGED_TYPE

    async def measure(self) -> Score:
        table, score = self.table, await table_structure(self.table)
        if not (waived := self.scope.waived_columns(table.name, self.metric)):
            return score
        columns = {name: c for name, c in table.columns.items() if str(name) not in waived}
        extra = tuple(name for name in table.extra if str(name) not in waived)
        rest = await table_structure(replace(table, columns=columns, extra=extra))
        return replace(score, explain=rest.explain)

    @classmethod
    def conclude(cls, scope: Scope, checks: Sequence[Check]) -> Iterator[Check]:
        for name in scope.database.extra:
            message = f"Only the synthetic data has the table {quote(name)}."
            yield Check(
                cls.area, cls.metric, name, [], "warn", None, message=message, counted=False
            )


async def table_structure(table: MatchedTable) -> Score:
    """Score the Jaccard index of the two tables' columns, each a name with a logical type."""
    lacking = [column.name for column in table.columns.values() if column.absent]
    present = [column for column in table.columns.values() if not column.absent]
    changes = list(filter(None, await gather(map(_type_change, present))))
    union = len(table.columns) + len(table.extra) + len(changes)
    value = (len(present) - len(changes)) / union if union else 1.0

    async def explain(context: Context) -> Check:
        if table.disjoint:
            return judged("fail", table.disjoint, 2 - value)
        sentences = [f"The synthetic table lacks {_columns(lacking)}."] * bool(lacking) + changes
        if table.extra:
            sentences.append(f"Only the synthetic table has {_columns(list(table.extra))}.")
        if not sentences:
            return passing("The columns and their types agree.")
        return judged("fail" if lacking or changes else "warn", " ".join(sentences), 2 - value)

    return Score(value, explain=explain)


def _columns(names: list[Any]) -> str:
    return f"the column{'s' * (len(names) > 1)} {listed(map(quote, names), 10)}"


async def _type_change(column: MatchedColumn) -> str | None:
    stored = column.real, column.synthetic
    untyped = any(field.table.untyped for field in stored)
    if untyped and not column.spec.continuous:
        return None  # A text file's cells are read as whatever the other side holds.
    if not untyped and len(set(await gather(map(rough_kind_of, stored)))) == 1:
        return None
    fields = await column.read() if column.spec.continuous else stored
    real, synthetic = await gather(map(_logical_type, fields))
    if real is None or synthetic is None or real == synthetic:
        return None
    if (real, synthetic) == ("dates", "text") and await _has_other_format(column):
        return None
    return (
        f"Column {quote(column.name)} holds {real} in the real table "
        f"and {synthetic} in the synthetic one."
    )


async def _has_other_format(column: MatchedColumn) -> bool:
    """Recognise text that only breaks the declared format, which has a check of its own."""
    if column.spec.datetime_format is None:
        return False
    if column.synthetic.table.untyped:
        return True
    try:
        best = await best_format(for_parsing(column.synthetic, column.markers), DATE_FORMATS)
    except AmbiguousFormatError:
        return True
    return best is not None and best.fits


async def _logical_type(field: Field) -> str | None:
    """Give the type of most cells, or None if a column is empty or of mixed categories."""
    cells = await CountNulls(field)
    if cells.missing == cells.rows:
        return None
    if cells.values:
        return KINDS.get(await kind_of(field))
    return KINDS.get(await kind_of(field.stored), "text")
