"""A faster way into a SQLite file, where ADBC's driver is installed.

That driver gives a column one type, and would blur or refuse a cell of another. So it is followed
only while every cell is exactly what Python's own module would give. That module reads the rest.
"""

import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from synthcheck.sources.databases.reader import Batch

BATCH_ROWS = "adbc.sqlite.query.batch_rows"
PROBE = "SELECT CAST(0.1 + 0.2 AS TEXT), length(CAST('a' AS BLOB)), count(*) FROM sqlite_master"
"""Are floats written in full, and is text UTF-8? It also takes the transaction's lock."""
AS_TEXT = "CASE WHEN {0} >= x'' THEN CAST(x'ff' AS TEXT) ELSE CAST({0} AS TEXT) END"
"""Only blobs sort so high. They become text that is not UTF-8, which ends the fast reading."""


@contextmanager
def connected(uri: str) -> Iterator[Any]:
    """Yield a connection of ADBC's, or None if there is none that can be trusted."""
    try:
        from adbc_driver_sqlite import dbapi
    except ImportError:
        yield None
        return
    with ExitStack() as stack:
        usable = None
        with suppress(dbapi.Error, UnicodeError):
            connection = stack.enter_context(dbapi.connect(uri))
            with connection.cursor() as cursor:
                cursor.execute("PRAGMA trusted_schema = OFF")
                cursor.execute(PROBE)
                usable = connection if cursor.fetchall()[0][:2] == (repr(0.1 + 0.2), 1) else None
        yield usable


def leading_batches(
    connection: Any, table: str, columns: Sequence[tuple[str, str]]
) -> Generator[Batch, None, int | None]:
    """Yield a table's rows while they are regular. Return how many that was, or None for all.

    `table` is quoted, and so are the names in `columns`, each of which has its declared type.
    """
    import pyarrow as pa

    types = [_affinity(declared) for _, declared in columns]
    cells = (
        AS_TEXT.format(name) if kind == pa.string() else name
        for (name, _), kind in zip(columns, types, strict=True)
    )
    done = 0
    with suppress(connection.Error, pa.ArrowException, OSError), connection.cursor() as cursor:
        cursor.adbc_statement.set_options(**{BATCH_ROWS: "2048"})
        cursor.execute(f"SELECT {', '.join(cells)} FROM {table}")
        for batch in cursor.fetch_record_batch():
            batch.validate(full=True)
            if (typed := _in_types(batch, types)) is None:
                return done
            done += typed.num_rows
            yield typed
        return None if done else 0  # Even an empty table must give a batch.
    return done


def _affinity(declared: str) -> Any:
    """Give the type to expect, by SQLite's rules for the names of types."""
    import pyarrow as pa

    if "INT" in declared.upper():
        return pa.int64()
    is_real = re.fullmatch(r"(?!.*(CHAR|CLOB|TEXT|BLOB)).*(REAL|FLOA|DOUB).*", declared.upper())
    return pa.float64() if is_real else pa.string()


def _in_types(batch: Batch, types: list[Any]) -> Batch | None:
    import pyarrow as pa

    arrays = []
    for cells, kind in zip(batch.columns, types, strict=True):
        if cells.type != kind and cells.null_count < len(cells):
            return None
        arrays.append(cells if cells.type == kind else pa.nulls(len(cells)))
    return pa.RecordBatch.from_arrays(arrays, [str(place) for place in range(len(arrays))])
