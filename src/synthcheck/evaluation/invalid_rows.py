"""The file of offending synthetic rows. It is put together on disk, so it may outgrow memory."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl

from synthcheck.dataset.database import Database, MatchedTable
from synthcheck.dataset.names import comparable_fields, distinct_names
from synthcheck.engine.spills import spilling
from synthcheck.errors import InputError
from synthcheck.output import PathLike, replacing, scratch_folder
from synthcheck.results import Check, Result
from synthcheck.sources.spark.frames import SparkTable
from synthcheck.summaries.base import gather
from synthcheck.summaries.rows.extracts import FailingRows, RowSearch, RowSet, WriteRows

FORMULA = r"^\s*[=+\-@\x{ff1d}\x{ff0b}\x{ff0d}\x{ff20}]|^[\t\r\n]"
NEGATIVE_NUMBER = r"^-(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"

Label = tuple[bool, str]
"""A column of the file: whether it is the user's, and its name."""


class Extract:
    """The offending rows of every candidate and table, in private files until all are found."""

    def __init__(self, folder: Path, candidates: Sequence[str | None]) -> None:
        self._folder = folder
        self._tables: dict[str | None, list[tuple[dict[Label, pl.Expr], list[Path]]]] = {
            name: [] for name in candidates
        }

    async def add(self, database: Database, result: Result) -> None:
        """Copy out the rows that the findings of a result blame."""
        if any(isinstance(table.synthetic, SparkTable) for table in database.tables.values()):
            raise InputError(
                "The rows of a Spark frame have no positions, so its invalid rows cannot be "
                "written. Save it as files, and evaluate those."
            )
        findings = [c for c in result.findings if c.test is not None or len(c.rows)]
        self._tables[result.name] = await gather(
            self._copy(table, findings, result.name, len(database.tables) > 1)
            for table in database.tables.values()
        )

    async def _copy(
        self, table: MatchedTable, findings: list[Check], candidate: str | None, several: bool
    ) -> tuple[dict[Label, pl.Expr], list[Path]]:
        checks = [check for check in findings if _is_about(check, table)]
        reasons: dict[str, RowSet] = {}
        for check, rows in zip(checks, await gather(map(_marked, checks)), strict=True):
            reason = f"{check.status}: {check.metric}({', '.join(check.columns)})"
            reasons[reason] = reasons[reason] | rows if reason in reasons else rows
        fields = comparable_fields(table.synthetic)
        files = await WriteRows(tuple(fields.values()), reasons, self._folder) if checks else []
        own = {"candidate": pl.lit(candidate)} if len(self._tables) > 1 else {}
        own |= {"table": pl.lit(table.name), "row": pl.col("row") + 1, "reasons": pl.col("reasons")}
        columns = {(False, name): cells for name, cells in own.items()}
        for place, name in enumerate(fields):
            label = f"{table.name}.{name}" if several else str(name)
            while (True, label) in columns:
                label += "_"
            columns[True, label] = pl.col(str(place))
        return columns, [path for _, path in sorted(files)]

    def rows(self) -> tuple[list[str], pl.LazyFrame]:
        """Give the file's column names, and its rows with the columns named 0, 1, 2 and so on."""
        tables = [table for some in self._tables.values() for table in some]
        labels = list(dict.fromkeys(label for columns, _ in tables for label in columns))
        number = {label: str(place) for place, label in enumerate(labels)}
        parts = [
            pl.scan_parquet(path, glob=False).select(**{number[c]: e for c, e in columns.items()})
            for columns, paths in tables
            for path in paths
        ]
        dtypes: dict[str, set[pl.DataType]] = defaultdict(set, {number[False, "row"]: {pl.Int64()}})
        for part in parts:
            for name, dtype in part.collect_schema().items():
                dtypes[name] |= {dtype} - {pl.Null()}
        # Where candidates store a column in different types, text loses nothing.
        schema = {
            n: dtypes[n].pop() if len(dtypes[n]) == 1 else pl.String() for n in number.values()
        }
        parts = [part.cast({n: schema[n] for n in part.collect_schema()}) for part in parts]
        frame = pl.concat([pl.LazyFrame(schema=schema), *parts], how="diagonal")
        return [str(name) for name in distinct_names([name for _, name in labels])], frame


def _is_about(check: Check, table: MatchedTable) -> bool:
    if check.test is None:
        return check.table == table.name
    return check.test.shown[0].table is table.synthetic


async def _marked(check: Check) -> RowSet:
    if isinstance(check.test, RowSearch):
        return await check.test.run()
    return RowSet.of(np.array(check.rows)) if check.test is None else await FailingRows(check.test)


@contextmanager
def extracting(path: PathLike | None, candidates: Sequence[str | None]) -> Iterator[Extract | None]:
    """Yield an extract to add to, and write it to `path` if the block succeeds."""
    if path is None:
        yield None
        return
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", ".parquet"):
        raise InputError(f"Cannot write invalid rows to {path}: name a .csv or .parquet file.")
    with tempfile.TemporaryDirectory(dir=scratch_folder()) as folder:
        extract = Extract(Path(folder), candidates)
        with spilling():
            yield extract
        names, frame = extract.rows()
        with replacing(path) as draft:
            (_write_csv if suffix == ".csv" else _write_parquet)(names, frame, draft)


def _write_parquet(names: list[str], frame: pl.LazyFrame, path: Path) -> None:
    frame.rename({str(place): name for place, name in enumerate(names)}).sink_parquet(path)


def _write_csv(names: list[str], frame: pl.LazyFrame, path: Path) -> None:
    """Write CSV in which an apostrophe disarms each cell that a spreadsheet would run."""
    header = pl.LazyFrame({str(place): [name] for place, name in enumerate(names)})
    cell = pl.all()
    is_formula = cell.str.contains(FORMULA) & ~cell.str.contains(NEGATIVE_NUMBER)
    disarmed = pl.concat([header, frame.cast(pl.String)]).select(
        pl.when(is_formula).then(cell.str.replace("^", "'")).otherwise(cell)
    )
    disarmed.sink_csv(path, include_header=False, quote_style="non_numeric")
