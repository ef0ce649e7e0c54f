"""The sequences of a table, such as each patient's visits, and the base of checks on them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from synthcheck.checks.base import BaseCheck, Scope
from synthcheck.checks.entities import entity_of
from synthcheck.checks.rules.columns import quantity
from synthcheck.checks.score import Context
from synthcheck.dataset.database import Database, MatchedColumn, MatchedTable
from synthcheck.results import Check
from synthcheck.results.charts import Picture
from synthcheck.summaries.base import both, gather, shared
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.sequences.order import HasPositions, Timeline
from synthcheck.summaries.sequences.rules import CountMoves
from synthcheck.wording import listed, quote

FEWEST_SEQUENCES = 10
"""Fewer sequences do not show how much they differ by chance."""
COUNTS_TIME = re.compile(
    r"year|wave|period|timestamp|(visit|step|seq|sequence)([ _]?(number|num|no|index))?",
    re.IGNORECASE,
)
NOT_THE_TIME = re.compile(r"birth|dob|updat|modif|expir|due|(^|[ _])(end|stop)", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Sequences:
    """How the rows of a table form sequences.

    Attributes:
        values: The other columns that both sides have, without keys and PII.
        sides: The real and the synthetic timeline.
        ordered: Whether the rows have an order. Without an index they have none on Spark.
        assumed: Whether they are a parent's children, which the metadata calls no sequence.
    """

    table: MatchedTable
    key: tuple[MatchedColumn, ...]
    index: MatchedColumn | None
    values: list[MatchedColumn]
    sides: tuple[Timeline, Timeline]
    ordered: bool = True
    assumed: bool = False

    @property
    def owner(self) -> str:
        """The key, for a sentence."""
        return key_words(self.key)

    def parameters(self, index: bool = True) -> dict[str, Any]:
        """Name the key and the index as a constraint does."""
        names = [column.name for column in self.key]
        key = {"sequence_key": names[0] if len(names) == 1 else names}
        return key | ({"sequence_index": self.index.name} if index and self.index else {})


def key_words(key: Sequence[MatchedColumn]) -> str:
    """Name the columns of a key."""
    return listed(quote(column.name) for column in key)


async def timelines(
    key: Sequence[MatchedColumn], index: MatchedColumn | None, ties: Sequence[MatchedColumn] = ()
) -> tuple[Timeline, Timeline]:
    """Give the real and the synthetic timeline. An index of numbers or dates is read as such."""
    ties = sorted(ties, key=lambda column: str(column.name))
    keys, others = await gather(gather(column.read() for column in some) for some in (key, ties))
    times: Sequence[Any] = None, None
    if index is not None:
        read = await quantity(index)
        times = (read.real, read.synthetic) if read else await index.read()
    real, synthetic = (
        Timeline(tuple(f[side] for f in keys), times[side], tuple(f[side] for f in others))
        for side in (0, 1)
    )
    return real, synthetic


@shared
async def sequences_of(database: Database, name: str) -> Sequences | None:
    """Find a table's sequences: those of its sequence key, or each parent's children over time."""
    table = database.tables[name]
    spec, columns = table.spec, table.columns
    if not (table.real_rows and table.synthetic_rows):
        return None
    if spec.sequence_key is None:
        return await _children_over_time(database, table)
    key = columns.get(spec.sequence_key)
    index = None if spec.sequence_index is None else columns.get(spec.sequence_index)
    if key is None or key.absent or (index is not None and index.absent):
        return None
    found = await _sequences(database, table, (key,), index)
    if index is None and not all(await gather(HasPositions(s.key[0]) for s in found.sides)):
        return replace(found, ordered=False)
    return found


def _measurements(table: MatchedTable) -> list[MatchedColumn]:
    """Give the statistical columns that are neither a unique key nor PII."""
    keys = table.spec.unique_columns
    return [c for c in table.statistical() if c.name not in keys and not c.spec.pii]


async def _sequences(
    database: Database,
    table: MatchedTable,
    key: tuple[MatchedColumn, ...],
    index: MatchedColumn | None,
) -> Sequences:
    foreign = database.metadata.references(table.name)
    values = [
        c for c in _measurements(table) if not (c.absent or c.name in foreign or c in (*key, index))
    ]
    return Sequences(table, key, index, values, await timelines(key, index, values))


async def _children_over_time(database: Database, table: MatchedTable) -> Sequences | None:
    """Take the fullest column of times that moves among a parent's children, dates first."""
    if not database.metadata.references(table.name):
        return None
    times = [
        column
        for column in _measurements(table)
        if not column.absent
        and (column.spec.sdtype == "datetime" or COUNTS_TIME.fullmatch(str(column.name)))
    ]
    if not times:
        return None
    entity, read = await both(entity_of(database, table.name), gather(map(quantity, times)))
    if entity is None or entity.link is None:
        return None
    usable = [each for each in read if each and each.column not in entity.key]
    cells = await gather(CountNulls(each.real) for each in usable)
    ranks = {
        each.column: (bool(NOT_THE_TIME.search(name)), each.kind != "datetime", -own.values, name)
        for each, own in zip(usable, cells, strict=True)
        if (name := str(each.column.name)) and 2 * own.values > own.rows
    }
    for index in sorted(ranks, key=ranks.__getitem__):
        found = await _sequences(database, table, entity.key, index)
        real = found.sides[0]
        if real.index and (await CountMoves(real, real.index)).steps >= FEWEST_SEQUENCES:
            return replace(found, assumed=True)
    return None


class SequenceCheck(BaseCheck):
    """A check of a table's `sequences`. A subclass names its `subjects`, and draws its `chart`.

    The chart is drawn for a finding, or for any answer where it is `always_drawn`.
    """

    scored = False
    always_drawn: ClassVar[bool] = False

    def __init__(self, scope: Scope, sequences: Sequences, *columns: MatchedColumn) -> None:
        super().__init__(scope, sequences.table.name, columns)
        self.sequences = sequences

    @classmethod
    async def plan(cls, scope: Scope) -> Sequence[Self]:
        each = await gather(sequences_of(scope.database, name) for name in scope.database.tables)
        found = [sequences for sequences in each if sequences]
        subjects = await gather(map(cls.subjects, found))
        return [
            cls(scope, sequences, *columns)
            for sequences, some in zip(found, subjects, strict=True)
            for columns in some
        ]

    @classmethod
    async def subjects(cls, sequences: Sequences) -> Sequence[Sequence[MatchedColumn]]:
        """Give the columns of each check to make."""
        raise NotImplementedError

    async def chart(self, reveal: bool) -> Picture:
        """Draw what was measured."""
        raise NotImplementedError

    async def judge(self, context: Context) -> Check:
        check, sequences = await super().judge(context), self.sequences
        message = check.message
        if sequences.assumed and sequences.index and check.is_finding:
            message += (
                f" The rows of each {sequences.owner} were taken as a sequence, in the order of "
                f"{quote(sequences.index.name)}."
            )
        return replace(check, message=message, details=check.details | sequences.parameters())
