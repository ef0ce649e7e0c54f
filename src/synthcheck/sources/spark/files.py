"""Files that Spark's executors read.

They use our own readers, since Spark's give other values for many files. Parquet is read in place
in each pass, and never enters the JVM. Any other file is parsed once, into cached chunks.
"""

import math
import pickle
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from synthcheck.columns.column import CellError, Column
from synthcheck.columns.table import MemoryTable, Table
from synthcheck.errors import InputError
from synthcheck.output import Scratch
from synthcheck.sources.files import FileOptions, scan_file
from synthcheck.sources.formats.scan import Scan
from synthcheck.sources.lazy import RowStream, reading_from
from synthcheck.sources.locations import Location, size_of
from synthcheck.sources.parts import concatenate
from synthcheck.sources.plans import scanned_files
from synthcheck.sources.scanned import ScanTable
from synthcheck.sources.spark.rows import Reader, Size
from synthcheck.sources.spark.tasks import (
    Records,
    Rows,
    collect,
    map_partitions,
    rows_of,
    unless_spark_died,
)

Files = Sequence[tuple[Location, Scan]]

TASK_ROWS = 1 << 20
"""The rows of Parquet that one task reads."""
TASK_FILE_BYTES = 32_000_000
"""How much of the other files one task gets, by their size on disk."""
FEWEST_TASKS = 4
"""Small files share a task, but not if that leaves fewer tasks than this."""
FOOTERS_IN_A_TASK = 32
CHUNK_CELLS = 4_000_000
SURVEY = {"file": int, "height": int, "notes": bytes}


@dataclass(frozen=True)
class _File:
    """What an executor needs to open one file of a table. A lone file has no `columns`."""

    path: Location
    label: str
    options: FileOptions
    names: list[str]
    columns: list[pl.Expr]

    @contextmanager
    def opened(self, verify: bool) -> Iterator[tuple[RowStream, list[str]]]:
        """Give the file's rows and its reader's notes."""
        scratch = Scratch()
        with ExitStack() as cleanup, reading_from(self.label):
            if not self.path.exists():
                raise InputError(
                    f"Spark's executors do not find {self.path}. "
                    "Put it where they see it under the same path, or in a bucket."
                )
            with scratch.collecting():
                scan = own = scan_file(self.path, self.options)
            if self.columns:
                scan = concatenate([own], self.names, [self.columns])
            dtypes = own.frame.collect_schema().dtypes()
            unchanged = scan.frame.collect_schema().dtypes()[: len(dtypes)] == dtypes
            scan = scan if verify else replace(scan, verify=None)
            table = ScanTable(scan, self.label, [(self.path, own)] * unchanged, scratch)
            stream = table.open(-1, 1, cleanup)
            assert not isinstance(stream, MemoryTable)
            yield stream, [note.replace(str(self.path), self.label) for note in table.notes]


@dataclass(frozen=True)
class _InPlace:
    """`SparkRows` of Parquet. Its frame only numbers the `slices`: each a file and some rows."""

    session: Any
    size: Size
    slices: list[tuple[bytes, range]]

    def select(self, positions: Sequence[int]) -> tuple[Any, Reader]:
        numbers = self.session.range(0, len(self.slices), 1, self.size.partitions)
        return numbers, partial(_read_slices, self.slices, positions)


@dataclass(frozen=True)
class _Parsed:
    """`SparkRows` of other files. A row of `chunks` has many cells of each column, pickled."""

    session: Any
    size: Size
    chunks: Any

    def select(self, positions: Sequence[int]) -> tuple[Any, Reader]:
        frame = self.chunks.selectExpr("height", *(f"c{position}" for position in positions))
        return frame, partial(_read_chunks, positions)


def read_files(
    session: Any,
    table: Table,
    scan: Scan,
    files: Files,
    options: FileOptions | None,
    cleanup: ExitStack,
) -> _InPlace | _Parsed:
    """Have the executors open a table's files, and add their readers' notes to the table's."""
    if options is None or any(isinstance(p, Path) and not p.is_file() for p, _ in files):
        kind = "a pipe" if files else "a Delta table or a lazy frame"
        raise InputError(
            f"Spark's executors cannot open {table.label}, since it is {kind}. "
            "Load it with Spark and pass the frame, save it as Parquet, or run without Spark."
        )
    # Each is pickled apart, so that a task unpickles only its own.
    packed = [
        pickle.dumps(_File(_portable(path), str(path), options, scan.names, columns))
        for (path, _), columns in zip(files, scan.columns or [[]], strict=True)
    ]
    fewest = min(len(files), FEWEST_TASKS)
    if scan.parquet and all(_is_read_in_place(*file) for file in files):
        tasks = math.ceil(len(files) / FOOTERS_IN_A_TASK)
        heights = _heights(table, _survey(session, packed, range(0), tasks))
        slices = [
            (packed[number], rows)
            for number, height in heights
            for rows in _split(range(height), TASK_ROWS)
        ]
        height = sum(len(rows) for _, rows in slices)
        return _InPlace(session, Size(height, max(math.ceil(height / TASK_ROWS), fewest)), slices)
    tasks = max(math.ceil(sum(size_of(path) for path, _ in files) / TASK_FILE_BYTES), fewest)
    chunks = _survey(session, packed, range(len(scan.names)), min(tasks, len(files)))
    chunks = (chunks.repartition(tasks) if tasks > len(files) else chunks).persist()
    cleanup.callback(unless_spark_died, chunks.unpersist)
    return _Parsed(session, Size(sum(h for _, h in _heights(table, chunks)), tasks), chunks)


def _portable(path: Location) -> Location:
    """Give a location that needs neither our working folder nor our download of it."""
    return path.absolute() if isinstance(path, Path) else path.parent / path.name


def _is_read_in_place(path: Location, scan: Scan) -> bool:
    """Tell a Parquet file that Polars scans from one that is first downloaded or converted."""
    return any(source.endswith(path.name) for source in scanned_files(scan.frame))


def _split(rows: range, most: int) -> list[range]:
    """Split rows evenly, into as few ranges as have at most so many."""
    step = math.ceil(len(rows) / math.ceil(len(rows) / most)) if rows else 1
    return [rows[start : start + step] for start in range(0, len(rows), step)]


def _survey(session: Any, files: list[bytes], positions: range, tasks: int) -> Any:
    """Give a frame of chunks of these columns. With no columns, a chunk is a whole file."""
    schema = SURVEY | {f"c{position}": bytes for position in positions}
    numbers = session.range(0, len(files), 1, tasks)
    return map_partitions(numbers, partial(_parse, files, positions), schema)


def _heights(table: Table, chunks: Any) -> list[tuple[int, int]]:
    """Give the file and the height of each chunk, and pass the notes on to the table."""
    found = sorted(collect(chunks.selectExpr(*SURVEY)))
    notes = dict.fromkeys(note for *_, notes in found for note in pickle.loads(notes))
    table.notes.extend([note for note in notes if note not in table.notes])
    return [(number, height) for number, height, _ in found]


def _parse(files: list[bytes], positions: range, records: Records) -> Iterator[Rows]:
    for (number,) in rows_of(records):
        with pickle.loads(files[number]).opened(verify=True) as (stream, notes):
            most = CHUNK_CELLS // len(positions) if positions else stream.height
            for rows in _split(range(stream.height), most) or [range(0)]:
                part = stream.read(positions, rows)
                cells = (pickle.dumps(_column_or_problem(part, p)) for p in positions)
                yield [(number, len(rows), pickle.dumps(notes), *cells)]


def _column_or_problem(part: MemoryTable, position: int) -> Column | str:
    """Convert a column. One that cannot be is an error only once a check reads it."""
    try:
        return part.load(position)
    except CellError as error:
        return error.problem


def _read_chunks(
    positions: Sequence[int], table: Table, batch_rows: int, records: Records
) -> Iterator[MemoryTable]:
    def column(cells: dict[int, bytes], position: int) -> Column:
        found = pickle.loads(cells[position])
        if isinstance(found, str):
            label = table.field(position).label
            raise CellError(found, label[0].upper() + label[1:])
        return found

    for height, *cells in rows_of(records):
        if height:
            by_position = dict(zip(positions, cells, strict=True))
            yield table.with_rows(partial(column, by_position), height, None)


def _read_slices(
    slices: list[tuple[bytes, range]],
    positions: Sequence[int],
    table: Table,
    batch_rows: int,
    records: Records,
) -> Iterator[MemoryTable]:
    for (number,) in rows_of(records):
        file, wanted = slices[number]
        with pickle.loads(file).opened(verify=False) as (stream, _):
            for rows in _split(wanted, batch_rows):
                part = stream.read(positions, rows)
                yield table.with_rows(part.load, len(rows), None, part.searches)
