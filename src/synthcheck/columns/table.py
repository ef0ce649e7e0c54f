"""Tables, the fields that name their columns, and batches of their rows."""

import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, Concatenate

import numpy as np
import polars as pl

from synthcheck.columns.column import Array, CellError, Column, Kind, blank
from synthcheck.columns.containers import checked_column, evident_kind, holds_nested
from synthcheck.columns.parsing import ParseOptions
from synthcheck.metadata import Name
from synthcheck.wording import quote

ABSENT = -1
"""The position of a column that a table lacks. Its cells are all missing."""
AS_STORED, CODED = ParseOptions(), ParseOptions(coded=True)

Query = Callable[[pl.LazyFrame], pl.LazyFrame]
Search = Callable[[Query], pl.Series]
"""Runs a query on a frame of one column, and gives the one column of its result."""


@dataclass(frozen=True)
class Owner:
    """Columns that tell whose a row is: a sequence key, or a foreign key to the key `parent`.

    `personal` says that the metadata shows them to stand for people.
    """

    key: Fields
    parent: Fields = ()
    personal: bool = True


class Table:
    """Named columns. Inside the library a column is known by position, as names can be anything.

    `label` names the table in errors. An `untyped` table, a text file or a sheet, holds only text.
    `notes` tell the user what its reader assumed or skipped. Real tables get their `owners` once
    they are matched to the metadata.
    """

    def __init__(self, names: Sequence[Name], label: str, untyped: bool = False) -> None:
        self.names = tuple(names)
        self.label = label
        self.untyped = untyped
        self.notes: list[str] = []
        self.owners: tuple[Owner, ...] = ()
        self._fields: dict[tuple[int, ParseOptions], Field] = {}

    def field(self, position: int, parse_options: ParseOptions = AS_STORED) -> Field:
        """Give the one field object for this column with these parse options."""
        return self._fields.setdefault(
            (position, parse_options), Field(self, position, parse_options)
        )

    def fields(self) -> Fields:
        """Give every column, as stored."""
        return tuple(self.field(position) for position in range(len(self.names)))

    def with_rows(
        self,
        cells: Callable[[int], pl.Series | Column],
        height: int,
        numbers: Array | range | None,
        searches: Mapping[int, Search] | None = None,
    ) -> MemoryTable:
        """Wrap some of this table's rows. `numbers` are their positions in it, if it has any."""

        def row_numbers() -> Array | None:
            return np.arange(numbers.start, numbers.stop) if isinstance(numbers, range) else numbers

        return MemoryTable(
            self.names, cells, height, self.label, self.untyped, row_numbers, searches
        )

    def with_index(self, names: Sequence[Name]) -> Table:
        """Give the table with those levels of its pandas index as columns that have these names."""
        return self

    def sources(self) -> set[Table]:
        """Give the stored tables that the rows come from."""
        return {self}

    def is_nested(self, position: int) -> bool:
        """Tell whether a column holds lists, records or bytes."""
        return False

    def evident_kind(self, position: int) -> Kind | None:
        """Give a column's kind if that is known without reading it. Mixed counts as text."""
        return None

    def column(self, batch: Batch, position: int) -> Column:
        """Give a batch's cells of a column, as stored."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Field:
    """A column of a table, with its parse options. It holds no data, and compares by identity."""

    table: Table
    position: int
    parse_options: ParseOptions

    @property
    def name(self) -> Name:
        """The column's name in its table."""
        return None if self.position == ABSENT else self.table.names[self.position]

    @property
    def label(self) -> str:
        """The column and its table, for an error message."""
        column = "the column" if self.name is None else f"column {quote(self.name)}"
        return f"{column} of {self.table.label}"

    @property
    def stored(self) -> Field:
        """The same column, as stored."""
        return self.table.field(self.position)

    def read(self, **changes: Any) -> Field:
        """Give the same column with these changes to its parse options."""
        return self.table.field(self.position, replace(self.parse_options, **changes))


Fields = tuple[Field, ...]
"""Columns of one table, taken together."""


class StoredTable(Table):
    """A table that is not derived from others. Pickling it, as for Spark, drops its rows."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self.names, self.label, self.untyped)


class MemoryTable(StoredTable):
    """A table held in the user's own containers. A column is converted when first used.

    `searches` run queries on text columns that are still in a Parquet file, so that filters are
    pushed down to its reader.
    """

    def __init__(
        self,
        names: Sequence[Name],
        cells: Callable[[int], Any],
        height: int,
        label: str,
        untyped: bool = False,
        numbers: Callable[[], Array | None] | None = None,
        searches: Mapping[int, Search] | None = None,
    ) -> None:
        super().__init__(names, label, untyped)
        self.height = height
        self._cells = cells
        self._numbers = numbers
        self.searches = searches or {}
        self.weights: Array | None = None

    def column(self, batch: Batch, position: int) -> Column:
        return self.load(position)

    def load(self, position: int) -> Column:
        """Convert one column."""
        if position == ABSENT:
            return blank(self.height)
        cells = self._cells(position)
        try:
            return cells if isinstance(cells, Column) else checked_column(cells)
        except CellError as error:
            label = self.field(position).label
            raise CellError(error.problem, label[0].upper() + label[1:]) from None

    def is_nested(self, position: int) -> bool:
        return holds_nested(self._cells(position))

    def evident_kind(self, position: int) -> Kind | None:
        return None if position == ABSENT else evident_kind(self._cells(position))

    def row_numbers(self) -> Array | None:
        """Give each row's position in the whole table, or None where rows have no order."""
        return np.arange(self.height) if self._numbers is None else self._numbers()


class PandasTable(MemoryTable):
    """A pandas frame. Its named index becomes a column when it is saved, so it may count as one."""

    def __init__(self, frame: Any, label: str, levels: tuple[Name, ...] = ()) -> None:
        cells = [*map(frame.index.get_level_values, levels), *(cells for _, cells in frame.items())]
        super().__init__([*levels, *frame.columns], cells.__getitem__, len(frame), label)
        self._frame = frame
        self._indexed: dict[tuple[Name, ...], Table] = {}

    def with_index(self, names: Sequence[Name]) -> Table:
        own = list(self._frame.index.names)
        unique = (name for name in own if name is not None and own.count(name) == 1)
        levels = tuple(name for name in unique if name in names and name not in self.names)
        if levels and levels not in self._indexed:  # One object, so that candidates share its work.
            self._indexed[levels] = PandasTable(self._frame, self.label, levels)
        return self._indexed.get(levels, self)


class DerivedTable(Table):
    """A table computed from `inputs`, one batch of their rows at a time.

    Rows of the input tables whose `keys` are equal must be in the same batch. With no keys, the
    inputs are of one table and any batch of it will do.
    """

    splits = False
    """Whether the last key's rows may be split over batches, with the other rows in each."""

    def __init__(self, names: Sequence[Name], keys: tuple[Fields, ...], inputs: Fields) -> None:
        super().__init__(names, inputs[0].table.label)
        self.keys = keys
        self.inputs = inputs
        tables = {key[0].table for key in keys} or {inputs[0].table}
        self._sources = {source for table in tables for source in table.sources()}

    def sources(self) -> set[Table]:
        return self._sources

    def needs(self, position: int) -> Fields:
        """Give the inputs of one column."""
        return self.inputs


class Batch:
    """Some rows of one or more tables, and everything that has been computed from them.

    `parts` maps each table to its rows in this batch. A `MemoryTable` not listed is there in full.
    """

    def __init__(self, parts: Mapping[Table, MemoryTable] | None = None) -> None:
        self._parts = {} if parts is None else parts
        self._known: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def part(self, table: Table) -> MemoryTable:
        """Give this batch's rows of a stored table."""
        part = self._parts.get(table, table)
        assert isinstance(part, MemoryTable)
        return part

    def weights(self, table: Table) -> Array | None:
        """Give how many equal rows each row stands for, or None if each stands for itself."""
        return self._parts[table].weights if table in self._parts else None

    def count(self, table: Table, marks: Array) -> int:
        """Count the marked rows of a table, by their weights."""
        weights = self.weights(table)
        return int(np.count_nonzero(marks) if weights is None else weights[marks].sum())

    def column(self, field: Field) -> Column:
        """Give this batch's cells of a field."""
        if field.parse_options == AS_STORED:
            source = self._parts.get(field.table, field.table)
            return self.memo(field, lambda: source.column(self, field.position))
        # Text is encoded once, however many ways it is then read.
        shares_codes = field.parse_options.coded and field.parse_options != CODED
        start = field.stored.read(coded=True) if shares_codes else field.stored
        return self.memo(field, lambda: field.parse_options.apply(self.column(start)))

    def search(self, field: Field) -> Search | None:
        """Give a way to query a column of text in its file, unless it has been read already."""
        part = self._parts.get(field.table)
        if part is None or field.parse_options != AS_STORED or field in self._locks:
            return None
        return part.searches.get(field.position)

    def knows(self, compute: Callable[..., Any], *args: Hashable) -> bool:
        """Tell whether a `per_batch` function has been called, so that calling it costs nothing."""
        return (compute, args) in self._locks

    def memo[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something once, however many threads ask."""
        if key not in self._known:
            with self._locks.setdefault(key, threading.Lock()):
                if key not in self._known:
                    self._known[key] = compute()
        known: T = self._known[key]
        return known


def per_batch[**P, T](
    compute: Callable[Concatenate[Batch, P], T],
) -> Callable[Concatenate[Batch, P], T]:
    """Make a function of a batch and hashable positional arguments run once for each batch."""

    @wraps(compute)
    def memoised(batch: Batch, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return batch.memo((memoised, args), lambda: compute(batch, *args, **kwargs))

    return memoised
