"""Any other database that the user reaches with an ADBC driver, by ADBC's own catalogue."""

from typing import Any

from synthcheck.sources.databases.reader import (
    Batches,
    Entry,
    FetchedRows,
    ForeignKey,
    Keys,
    from_arrow,
    identifier,
)

QUOTING_WITH_BACKTICKS = ("mysql", "mariadb", "bigquery", "databricks", "spark")


class ADBCReader:
    """A `Reader` of a connection's current catalogue, inside the connection's own transaction."""

    def __init__(self, connection: Any, vendor: str) -> None:
        self._connection = connection
        self._mark = "`" if any(name in vendor for name in QUOTING_WITH_BACKTICKS) else '"'
        self._schema = self._current("db_schema")
        objects = connection.adbc_get_objects(catalog_filter=self._current("catalog"))
        self._tables = {
            self._entry(schema["db_schema_name"], table["table_name"], table["table_type"]): table
            for catalog in objects.read_all().to_pylist()
            for schema in catalog["catalog_db_schemas"] or ()
            for table in schema["db_schema_tables"] or ()
        }

    def _current(self, level: str) -> str | None:
        try:
            return getattr(self._connection, f"adbc_current_{level}") or None
        except self._connection.Error:  # Not every database has both levels.
            return None

    def _entry(self, schema: str | None, table: str, kind: str = "table") -> Entry:
        visible = not schema or schema == self._schema
        return Entry(schema, table, visible, kind.lower() in ("table", "base table"))

    def entries(self) -> list[Entry]:
        return list(self._tables)

    def keys(self, entry: Entry) -> Keys:
        primary: tuple[str, ...] = ()
        foreign = []
        for constraint in self._tables[entry]["table_constraints"] or ():
            own, used = constraint["constraint_column_names"], constraint["constraint_column_usage"]
            if constraint["constraint_type"] == "PRIMARY KEY":
                primary = tuple(own)
            elif constraint["constraint_type"] == "FOREIGN KEY" and used:
                parent = self._entry(used[0]["fk_db_schema"], used[0]["fk_table"]).name
                theirs = tuple(column["fk_column_name"] for column in used)
                foreign.append(ForeignKey(tuple(own), parent, theirs))
        return Keys(primary, tuple(foreign))

    def rows(self, entry: Entry) -> FetchedRows:
        columns = sorted(self._tables[entry]["table_columns"], key=lambda c: c["ordinal_position"])
        names = [column["column_name"] for column in columns]
        cells = ", ".join(identifier(name, mark=self._mark) for name in names)
        table = identifier(entry.schema, entry.table, mark=self._mark)

        def batches() -> Batches:
            with self._connection.cursor() as cursor:
                cursor.execute(f"SELECT {cells} FROM {table}")
                yield from from_arrow(cursor.fetch_record_batch())

        return FetchedRows(names, batches())
