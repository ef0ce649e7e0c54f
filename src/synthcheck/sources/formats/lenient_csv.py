"""Python's lenient CSV parser: to detect the separator, and to rewrite what Polars misreads."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from synthcheck.errors import InputError
from synthcheck.metadata.limits import LONGEST_LINE
from synthcheck.output import scratch_file
from synthcheck.sources.formats.file_io import lines_of, open_text
from synthcheck.sources.formats.footers import TOTAL
from synthcheck.sources.formats.layout import HEAD_ROWS, find_header
from synthcheck.sources.locations import Location
from synthcheck.wording import counted

SEPARATORS = ",;\t|"
ESCAPED_QUOTE = '\\"'
SNIFFED_CHARACTERS = 4096
_NOT_A_ROW = re.compile(r"```|\x1a|#( .*)?|\(\d+ rows?( affected)?\)")
"""A closing code fence, an end-of-file mark, a comment, or the count that SQL clients add."""


@contextmanager
def _reader(lines: Iterable[str], separator: str) -> Iterator[Any]:
    """Give a `csv.reader` that takes long cells. That limit is global, so it is restored after."""
    before = csv.field_size_limit(LONGEST_LINE)
    try:
        yield csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    finally:
        csv.field_size_limit(before)


def first_rows(lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """Give the trimmed cells of the first rows that parse, and the line after which each starts."""
    rows, starts = [], [0]
    with _reader(lines, separator) as reader, suppress(csv.Error):
        for row in islice(reader, HEAD_ROWS):
            rows.append([cell.strip() for cell in row])
            starts.append(reader.line_num)
    return rows, starts


def find_separator(lines: list[str], usual: str) -> str:
    """Choose among the separators that split the header and most rows alike.

    `csv.Sniffer` alone is misled by titles and by one-column files, so it only breaks ties.
    """
    if lines and (stated := re.match(f'"?sep=([{SEPARATORS}])', lines[0])):
        return stated[1]
    lines = lines[: 10 * HEAD_ROWS]
    fits = {mark: _fit(lines, mark) for mark in SEPARATORS if any(mark in line for line in lines)}
    best = max(fits.values(), default=0)
    if not best:
        numeric = all(re.fullmatch(r"[-+\d.,\s]*", line) for line in lines[1:])
        return ";" if numeric and "," in fits else usual  # One column, with decimal commas.
    tied = "".join(mark for mark, fit in fits.items() if fit == best)
    if len(tied) == 1:
        return tied
    if usual != "," and usual in tied:
        return usual
    sniffer = csv.Sniffer()
    sniffer.preferred = list("\t;|,")  # Cells hold commas more often than the others.
    try:
        return sniffer.sniff("".join(lines)[:SNIFFED_CHARACTERS], tied).delimiter
    except csv.Error:
        return tied[-1]


def _fit(lines: list[str], separator: str) -> float:
    """Give the share of rows that are as wide as the header, or 0 if it has one cell."""
    rows, _ = first_rows(lines, separator)
    header, *below = rows[find_header(rows) :] or [[]]
    if len(header) < 2:
        return 0
    below = [row for row in below if any(row)]
    return (1 + sum(len(row) == len(header) for row in below)) / (1 + len(below))


def mend(
    path: Location, encoding: str | None, separator: str, skipped: int, width: int, notes: list[str]
) -> Path:
    """Rewrite the rows after the `skipped` lines as standard CSV, below a blank header line."""
    copy, comments, line = scratch_file(), 0, skipped + 1
    with (
        open_text(path, encoding) as text,
        _reader(islice(lines_of(text, path), skipped, None), separator) as reader,
        copy.open("w", encoding="utf-8", newline="") as out,
    ):
        writer = csv.writer(out)
        out.write("\n")
        try:
            for row in reader:
                if len(row) == width:
                    writer.writerow(row)
                elif not "".join(row).strip():
                    out.write("\n" * (width == 1))
                elif len(row) == 1 and _NOT_A_ROW.fullmatch(row[0]):
                    comments += 1
                else:
                    writer.writerow(_fitted(row, width, f"Line {line:,} of {path}"))
                line = skipped + reader.line_num + 1
        except (csv.Error, InputError) as error:
            _refuse_backslashes(path, encoding, line, skipped + reader.line_num)
            if isinstance(error, InputError):
                raise
            raise bad_quotes(path, line) from None
    if comments:
        notes.append(f"Skipped {counted(comments, 'line')} of remarks among the rows of {path}.")
    return copy


def _refuse_backslashes(path: Location, encoding: str | None, first: int, last: int) -> None:
    """Name the cause if the lines of a row that did not parse escape their quotes as Spark does."""
    with open_text(path, encoding) as text:
        if any(ESCAPED_QUOTE in line for line in islice(lines_of(text, path), first - 1, last)):
            raise InputError(
                f"Line {first:,} of {path} escapes a quote with a backslash, as Spark does by "
                "default, and CSV doubles it. Save the table as Parquet, or in Spark with "
                """.option("escape", '"')."""
            ) from None


def bad_quotes(path: Location, line: int) -> InputError:
    """Describe a row that the parser gave up on."""
    return InputError(
        f"Line {line:,} of {path} has a quoted cell that does not end properly. Either the file "
        'is cut short, or a quote inside a quoted cell is not doubled ("").'
    )


def _fitted(row: list[str], width: int, where: str) -> list[str]:
    if len(row) > width and not "".join(row[width:]).strip():
        return row[:width]
    if len(row) < width and TOTAL.fullmatch(row[0].strip()):
        return row + [""] * (width - len(row))
    cause = (
        "Put quotes around cells that hold the separator, and give every column a name."
        if len(row) > width
        else "Either the file is cut short, or the row lacks separators for its empty cells."
    )
    raise InputError(
        f"{where} has {counted(len(row), 'cell')}, but the header has {width}. {cause}"
    )
