"""JSON Lines. Like any text file it is read as text, so a column may change type on any row."""

import glob
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from synthcheck.errors import InputError
from synthcheck.output import scratch_file
from synthcheck.sources.formats.file_io import BLOCK, for_polars, lines_of, open_text
from synthcheck.sources.formats.scan import Scan, limit_columns
from synthcheck.sources.locations import Location

Nested = dict[str, bool]
"""Every key that some line has, and whether it ever holds a list or a record."""


def scan_json_lines(path: Location, encoding: str | None) -> Scan:
    """Open a file with one JSON object on each line. Finding its keys takes a pass."""
    try:
        nested = _keys(path, encoding)
        source = for_polars(path, encoding)
        _frame(source, nested).head(1).collect()  # It fails on a byte order mark.
    except pl.exceptions.PolarsError:
        source, nested = _mend(path, encoding)
    if not nested:
        raise InputError(f"{path} is empty. It needs at least one record.")
    return Scan(_frame(source, nested), list(nested), untyped=True, sparse=True)


def _frame(source: Path, nested: Nested) -> pl.LazyFrame:
    frame = pl.scan_ndjson(glob.escape(str(source)), schema=dict.fromkeys(nested, pl.String))
    columns = (
        pl.nth(i).cast(pl.Binary if flag else pl.String).alias(str(i))
        for i, flag in enumerate(nested.values())
    )
    return frame.select(columns)


def _keys(path: Location, encoding: str | None) -> Nested:
    nested: Nested = {}
    for block in _blocks(path, encoding):
        for name, dtype in pl.scan_ndjson(block, infer_schema_length=None).collect_schema().items():
            nested[name] = nested.get(name, False) or dtype.is_nested()
        limit_columns(len(nested), path)
    return nested


def _blocks(path: Location, encoding: str | None) -> Iterator[bytes]:
    block, size = [], 0
    with open_text(path, encoding) as text:
        for line in lines_of(text, path):
            block.append(line)
            size += len(line)
            if size > 4 * BLOCK:
                yield "".join(block).encode()
                block, size = [], 0
    yield "".join(block).encode()


def _mend(path: Location, encoding: str | None) -> tuple[Path, Nested]:
    """Rewrite as strict JSON what Python accepts and Polars does not, such as NaN."""
    copy = scratch_file()
    nested: Nested = {}
    with open_text(path, encoding) as text, copy.open("w", encoding="utf-8") as out:
        for number, line in enumerate(lines_of(text, path), 1):
            if line.strip():
                record = _record(line, number, path)
                for name, value in record.items():
                    nested[name] = nested.get(name, False) or isinstance(value, list | dict)
                limit_columns(len(nested), path)
                out.write(json.dumps(record) + "\n")
    return copy, nested


def _record(line: str, number: int, path: Location) -> dict[str, Any]:
    constants = {"Infinity": "inf", "-Infinity": "-inf"}
    try:
        record = json.loads(line, parse_constant=constants.get, parse_int=str, parse_float=str)
    except ValueError, RecursionError:
        record = None
    if not isinstance(record, dict):
        raise InputError(
            f"Line {number:,} of {path} is not a JSON object. Either the file is cut short, or "
            "it is not JSON Lines, which has one record on each line."
        )
    return record
