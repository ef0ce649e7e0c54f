"""Tables and columns that only one side has, and columns whose type has changed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from synthcheck.checks.base import Group, Scope, TableCheck
from synthcheck.checks.score import ABSENT_DATA, Cause, Context, Score, judged
from synthcheck.checks.violations import passing
from synthcheck.columns.dates import DATE_FORMATS
from synthcheck.columns.numbers import Duration
from synthcheck.columns.table import Field
from synthcheck.dataset.database import MatchedColumn, MatchedTable
from synthcheck.dataset.resolve import for_parsing
from synthcheck.dataset.text_formats import AmbiguousFormatError, best_format
from synthcheck.results import Check
from synthcheck.summaries.base import both, gather, shared
from synthcheck.summaries.counts.nulls import CountNulls, kind_of, rough_kind_of
from synthcheck.summaries.counts.text import CodeLike, Containing, TextSample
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
EXTRA_DATA = Cause(
    "Extra tables or columns",
    "Drop what the real data does not have before sharing, or rename it to its real name.",
)
NUMBER = r"(?i)^([-+(]?[.,]?[0-9][0-9.,' ]*(e[-+]?[0-9]+)?[-)]?|[-+]?inf|true|false)$"


@dataclass(frozen=True)
class TypeChange:
    """A column, and what each side holds in it."""

    column: MatchedColumn
    real: str
    synthetic: str

    def __str__(self) -> str:
        return (
            f"Column {quote(self.column.name)} holds {self.real} in the real table "
            f"and {self.synthetic} in the synthetic one."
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

    async def judge(self, context: Context) -> Check:
        check = await super().judge(context)
        if check.details or not check.is_finding:  # A missing column explains only its own checks.
            return replace(check, sweeping=bool(self.table.disjoint))
        rows = {"real_rows": self.table.real_rows, "synthetic_rows": self.table.synthetic_rows}
        return replace(check, details=rows)

    @classmethod
    def conclude(cls, scope: Scope, checks: Sequence[Check]) -> Iterator[Check]:
        for name in scope.database.extra:
            message = f"Only the synthetic data has the table {quote(name)}."
            check = judged("warn", message, cause=EXTRA_DATA, details={"extra_table": name})
            yield replace(check, area=cls.area, metric=cls.metric, table=name, counted=False)


async def table_structure(table: MatchedTable) -> Score:
    """Score the Jaccard index of the two tables' columns, each a name with a logical type."""
    lacking = [column.name for column in table.columns.values() if column.absent]
    present = [column for column in table.columns.values() if not column.absent]
    changes = await type_changes(present)
    union = len(table.columns) + len(table.extra) + len(changes)
    value = (len(present) - len(changes)) / union if union else 1.0

    async def explain(context: Context) -> Check:
        if table.disjoint:
            # Either side's names may be a row of data, so they are only counted.
            counts = {"real_columns": len(table.columns), "synthetic_columns": len(table.extra)}
            return judged("fail", table.disjoint, 2 - value, cause=ABSENT_DATA, details=counts)
        sentences = [f"The synthetic table lacks {_columns(lacking)}."] * bool(lacking)
        sentences += map(str, changes)
        if table.extra:
            sentences.append(f"Only the synthetic table has {_columns(list(table.extra))}.")
        if not sentences:
            return passing("The columns and their types agree.")
        details = {
            "missing_columns": list(map(str, lacking)),
            "extra_columns": list(map(str, table.extra)),
            "changed_types": {
                str(c.column.name): {"real": c.real, "synthetic": c.synthetic} for c in changes
            },
        }
        return judged(
            "fail" if lacking or changes else "warn",
            " ".join(sentences),
            2 - value,
            cause=ABSENT_DATA if lacking else CHANGED_TYPE if changes else EXTRA_DATA,
            details=details,
        )

    return Score(value, explain=explain)


def _columns(names: list[Any]) -> str:
    return f"the column{'s' * (len(names) > 1)} {listed(map(quote, names), 10)}"


async def type_changes(columns: Iterable[MatchedColumn]) -> list[TypeChange]:
    """Find the columns that both sides have, with different types."""
    return list(filter(None, await gather(_type_change(c) for c in columns if not c.absent)))


@shared
async def _type_change(column: MatchedColumn) -> TypeChange | None:
    stored = column.real, column.synthetic
    untyped = any(field.table.untyped for field in stored)
    if untyped and not column.spec.continuous:
        return None if column.spec.sdtype == "boolean" else await _written_change(column)
    if not untyped and len(set(await gather(map(rough_kind_of, stored)))) == 1:
        return None
    fields = await column.read() if column.spec.continuous else stored
    real, synthetic = await gather(map(_logical_type, fields))
    if real is None or synthetic is None or real == synthetic:
        return None
    if (real, synthetic) == ("dates", "text") and await _has_other_format(column):
        return None
    return TypeChange(column, real, synthetic)


async def _written_change(column: MatchedColumn) -> TypeChange | None:
    """Compare keys or categories of which a side has no types: do they read as numbers?"""
    sides = column.real, column.synthetic
    kinds, samples = await both(gather(map(kind_of, sides)), gather(map(TextSample, sides)))
    if not set(kinds) <= {"number", "text"}:
        return None
    seen = [{bool(re.match(NUMBER, text)) for text in sample} for sample in samples]
    if len(seen[0]) > 1 or seen[0] == seen[1]:
        return None
    if any(isinstance(f.parse_options.text_format, Duration) for f in await column.read()):
        return None
    real, synthetic = await gather(_number_share(for_parsing(f, column.markers)) for f in sides)
    if real is None or synthetic is None:
        return None
    # Digits that a typed side stores as text are text.
    numeric = [f.table.untyped or kind == "number" for f, kind in zip(sides, kinds, strict=True)]
    if real == 1 and numeric[0] and synthetic < 0.5:
        padded = kinds[0] == "text" and await CodeLike(column.real)
        return None if padded else TypeChange(column, "numbers", "text")
    if real == 0 and synthetic == 1 and numeric[1]:
        padded = kinds[1] == "text" and await CodeLike(column.synthetic)
        return None if padded else TypeChange(column, "text", "numbers")
    return None


async def _number_share(field: Field) -> float | None:
    if await kind_of(field) == "number":
        return 1.0
    cells, numbers = await both(CountNulls(field), Containing(field, NUMBER))
    return numbers / cells.values if cells.values else None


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
