"""PostgreSQL: as Arrow batches through ADBC, or as rows through the user's psycopg connection."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

import polars as pl

from synthcheck.columns.containers import is_instance
from synthcheck.sources.databases.failures import driver
from synthcheck.sources.databases.reader import (
    BATCH_BYTES,
    Array,
    Batches,
    Entry,
    FetchedRows,
    ForeignKey,
    Keys,
    Row,
    from_arrow,
    from_rows,
    identifier,
    run,
)

ADBC_STATUS = "adbc.postgresql.transaction_status"
ADBC_BATCH_BYTES = "adbc.postgresql.batch_size_hint_bytes"
SECONDS_TO_CONNECT = 30

_IN_CALENDAR = (
    "CASE WHEN {0} > '9999-12-31 23:59:59.999999' THEN '9999-12-31 23:59:59.999999' "
    "WHEN {0} < '0001-01-01' THEN '0001-01-01' ELSE {0} END"
)
TEXT, SKIPPED = ("{0}::text", pl.String()), ("NULL::bytea", pl.Binary())
TYPES: dict[str, tuple[str, pl.DataType]] = {
    "bool": ("{0}::bool", pl.Boolean()),
    "int2": ("{0}::int2", pl.Int16()),
    "int4": ("{0}::int4", pl.Int32()),
    "int8": ("{0}::int8", pl.Int64()),
    "float4": ("{0}::float4", pl.Float32()),
    "float8": ("{0}::float8", pl.Float64()),
    "money": ("{0}::numeric::float8", pl.Float64()),
    "date": (_IN_CALENDAR.format("{0}::date"), pl.Date()),
    "timestamp": (_IN_CALENDAR.format("{0}::timestamp"), pl.Datetime("us")),
    "timestamptz": (_IN_CALENDAR.format("({0} AT TIME ZONE 'UTC')"), pl.Datetime("us")),
    "interval": ("(extract(epoch FROM {0}) * 1000000)::int8", pl.Int64()),
    "bytea": SKIPPED,
}
"""How to select a column of each type, and what then arrives. Any other is read as its text."""

ENTRIES = """
SELECT c.oid::int8, n.nspname::text, c.relname::text, pg_table_is_visible(c.oid),
    c.relkind IN ('r', 'p') AND NOT c.relispartition AND NOT EXISTS (
        SELECT FROM pg_depend
        WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e'
    )
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname <> 'information_schema'
    AND (n.nspname !~ '^pg_' OR n.oid = pg_my_temp_schema())
"""
COLUMNS = """
WITH RECURSIVE typed AS (
    SELECT attnum, attname, atttypid AS type FROM pg_attribute
    WHERE attrelid = {oid} AND attnum > 0 AND NOT attisdropped
    UNION ALL  -- From a domain to the type that it restricts.
    SELECT attnum, attname, typbasetype FROM typed JOIN pg_type t ON t.oid = type AND typtype = 'd'
)
SELECT attnum, attname::text, typname::text, typcategory IN ('A', 'C')
FROM typed JOIN pg_type t ON t.oid = type AND typtype <> 'd' ORDER BY attnum
"""
KEYS = """
SELECT k.oid::int8, k.confrelid::int8, own.attname::text, theirs.attname::text
FROM pg_constraint k
CROSS JOIN generate_subscripts(k.conkey, 1) AS place
JOIN pg_attribute own ON own.attrelid = k.conrelid AND own.attnum = k.conkey[place]
LEFT JOIN pg_attribute theirs ON theirs.attrelid = k.confrelid AND theirs.attnum = k.confkey[place]
WHERE k.conrelid = {oid} AND k.contype IN ('p', 'f') ORDER BY k.oid, place
"""


@contextmanager
def open_url(address: str) -> Iterator[PostgreSQLReader]:
    """Connect to what follows `postgresql://`. libpq also heeds PGPASSWORD and ~/.pgpass."""
    adbc = driver("adbc_driver_postgresql.dbapi", "PostgreSQL")
    if "connect_timeout" not in address and "PGCONNECT_TIMEOUT" not in os.environ:
        address += f"{'&' if '?' in address else '?'}connect_timeout={SECONDS_TO_CONNECT}"
    connection = adbc.connect(f"postgresql://{address}", autocommit=True)
    with closing(connection), borrow(connection) as reader:
        yield reader


@contextmanager
def borrow(connection: Any) -> Iterator[PostgreSQLReader]:
    """Read in a read-only snapshot, or inside the transaction that the connection has begun."""
    if hasattr(connection, "adbc_connection"):
        is_idle = connection.adbc_connection.get_option(ADBC_STATUS) == "idle"
    else:
        is_idle = connection.info.transaction_status == 0
    run(connection, "BEGIN" if is_idle else "SAVEPOINT synthcheck")
    try:
        run(connection, "SET TRANSACTION READ ONLY" + ", ISOLATION LEVEL REPEATABLE READ" * is_idle)
        # Otherwise a scan may start in the middle, or interleave rows, and row numbers would vary.
        run(connection, "SET LOCAL synchronize_seqscans = off")
        run(connection, "SET LOCAL max_parallel_workers_per_gather = 0")
        yield PostgreSQLReader(connection)
    finally:
        if not is_idle:
            run(connection, "ROLLBACK TO SAVEPOINT synthcheck")
            run(connection, "RELEASE SAVEPOINT synthcheck")
        else:
            run(connection, "ROLLBACK")
            if not hasattr(connection, "adbc_connection"):
                connection.rollback()  # psycopg2 keeps its own account of the transaction.


class PostgreSQLReader:
    """A `Reader` of one database, whose default tables are those on the search path."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self._entries = {oid: Entry(*rest) for oid, *rest in self._query(ENTRIES)}
        self._oids = {entry: int(oid) for oid, entry in self._entries.items()}

    def _query(self, query: str) -> list[Row]:
        plain: dict[str, Any] = {}  # The user may have asked for rows as dicts.
        if is_instance(self._connection, "psycopg", "Connection"):
            plain["row_factory"] = sys.modules["psycopg.rows"].tuple_row
        elif is_instance(self._connection, "psycopg2.extensions", "connection"):
            plain["cursor_factory"] = sys.modules["psycopg2.extensions"].cursor
        with closing(self._connection.cursor(**plain)) as cursor:
            cursor.execute(query)
            return cursor.fetchall()

    def entries(self) -> list[Entry]:
        return list(self._oids)

    def keys(self, entry: Entry) -> Keys:
        parts: dict[tuple[int, int], list[Row]] = {}
        for constraint, parent, *pair in self._query(KEYS.format(oid=self._oids[entry])):
            parts.setdefault((constraint, parent), []).append(pair)
        primary: tuple[str, ...] = ()
        foreign = []
        for (_, parent), pairs in parts.items():
            own, theirs = zip(*pairs, strict=True)
            if not parent:
                primary = own
            elif parent in self._entries:
                foreign.append(ForeignKey(own, self._entries[parent].name, theirs))
        return Keys(primary, tuple(foreign))

    def rows(self, entry: Entry) -> FetchedRows:
        columns = self._query(COLUMNS.format(oid=self._oids[entry]))
        names = [name for _, name, _, _ in columns]
        types = [SKIPPED if nested else TYPES.get(kind, TEXT) for _, _, kind, nested in columns]
        cells = ", ".join(t[0].format(identifier(n)) for n, t in zip(names, types, strict=True))
        query = f"SELECT {cells} FROM {identifier(entry.schema, entry.table)}"
        if hasattr(self._connection, "adbc_connection"):
            batches = self._arrow_batches(query)
        else:
            batches = self._row_batches(query, [partial(_array, dtype) for _, dtype in types])
        decimals = [place for place, column in enumerate(columns) if column[2] == "numeric"]
        return FetchedRows(names, _with_numbers(batches, decimals))

    def _arrow_batches(self, query: str) -> Batches:
        with self._connection.cursor() as cursor:
            cursor.adbc_statement.set_options(**{ADBC_BATCH_BYTES: str(BATCH_BYTES)})
            cursor.execute(query)
            yield from from_arrow(cursor.fetch_record_batch())

    def _row_batches(self, query: str, converters: list[Callable[[Row], Array]]) -> Batches:
        # Without a cursor on the server, psycopg would hold the whole table.
        run(self._connection, f"DECLARE synthcheck NO SCROLL CURSOR FOR {query}")
        yield from from_rows(lambda n: self._query(f"FETCH {n} FROM synthcheck"), converters)
        run(self._connection, "CLOSE synthcheck")


def _array(dtype: pl.DataType, cells: Row) -> Array:
    return pl.Series(cells, dtype=dtype).to_arrow()


def _with_numbers(batches: Batches, places: list[int]) -> Batches:
    """Parse the text of `numeric` columns. Whole numbers, which may be long keys, stay exact."""
    with closing(batches):
        for batch in batches:
            for place in places:
                text = pl.Series(batch.column(place))
                whole = text.str.contains(r"^-?\d{1,38}(\.0*)?$").all()
                numbers = text.cast(pl.Decimal(38, 0) if whole else pl.Float64)
                batch = batch.set_column(place, str(place), numbers.to_arrow())
            yield batch
