"""What each kind of database must tell us, and the tools that their readers share."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Protocol

Array = Any
"""A PyArrow array."""
Batch = Any
"""A PyArrow record batch."""
Batches = Generator[Batch]
Row = Sequence[Any]

FIRST_ROWS = 16
MOST_CELLS = 20_000
BATCH_BYTES = 1 << 22


@dataclass(frozen=True)
class Entry:
    """A table or a view in a database's catalogue.

    Attributes:
        schema: None where the database has no schemas.
        visible: Its name alone finds it, as it is in the default schema.
        ordinary: It is a table of the user's, and not a view, a partition or an index's store.
    """

    schema: str | None
    table: str
    visible: bool = True
    ordinary: bool = True

    @property
    def name(self) -> str:
        """What the table is called in options and results."""
        return self.table if self.visible else f"{self.schema}.{self.table}"


@dataclass(frozen=True)
class ForeignKey:
    """Columns that refer to `parent_columns` of the table whose `Entry.name` is `parent`."""

    columns: tuple[str, ...]
    parent: str
    parent_columns: tuple[str, ...]


@dataclass(frozen=True)
class Keys:
    """The keys that a database declares for a table."""

    primary: tuple[str, ...] = ()
    foreign: tuple[ForeignKey, ...] = ()


@dataclass(frozen=True)
class FetchedRows:
    """A table as it arrives. Its `batches` line up with `names`, and there is at least one.

    A later batch may have wider types than an earlier one. The text of `untyped` rows may stand
    for anything, so their columns widen only to text.
    """

    names: list[str]
    batches: Batches
    untyped: bool = False


class Reader(Protocol):
    """An open database, inside one transaction. It runs nothing but queries."""

    def entries(self) -> list[Entry]:
        """List the tables and views."""

    def keys(self, entry: Entry) -> Keys:
        """Give a table's declared keys."""

    def rows(self, entry: Entry) -> FetchedRows:
        """Start to read a table."""


def identifier(*names: str | None, mark: str = '"') -> str:
    """Quote a name for SQL, or join several, such as a schema's and a table's."""
    return ".".join(mark + name.replace(mark, 2 * mark) + mark for name in names if name)


def run(connection: Any, statement: str) -> None:
    """Run a statement that gives no rows, on a DB-API connection."""
    with closing(connection.cursor()) as cursor:
        cursor.execute(statement)


def from_rows(
    fetch: Callable[[int], Sequence[Row]], converters: Sequence[Callable[[Row], Array]]
) -> Batches:
    """Fetch Python rows, few enough to stay in the processor's cache, and convert each column."""
    import pyarrow as pa

    count, names = FIRST_ROWS, [str(place) for place in range(len(converters))]
    most = max(MOST_CELLS // len(converters), 8 * FIRST_ROWS)
    while True:
        rows = fetch(count)
        columns: Iterable[Row] = zip(*rows, strict=True) if rows else [()] * len(converters)
        arrays = [convert(cells) for convert, cells in zip(converters, columns, strict=True)]
        yield (batch := pa.RecordBatch.from_arrays(arrays, names))
        if len(rows) < count:
            return
        fitting = count * BATCH_BYTES // max(batch.get_total_buffer_size(), 1)
        count = max(min(8 * count, fitting, most), 1)


def from_arrow(stream: Any) -> Batches:
    """Give the batches of a PyArrow stream, after one without rows."""
    import pyarrow as pa

    yield pa.record_batch(
        [pa.nulls(0, field.type) for field in stream.schema], schema=stream.schema
    )
    yield from stream
