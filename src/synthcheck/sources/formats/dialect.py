"""The separator of a text file, and its rows as Python's forgiving parser sees them."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

from synthcheck.metadata.limits import LONGEST_LINE
from synthcheck.sources.formats.layout import HEAD_ROWS, find_header

SEPARATORS = ",;\t|"
SNIFFED_CHARACTERS = 4096


@contextmanager
def parsing(lines: Iterable[str], separator: str) -> Iterator[Any]:
    """Give a `csv.reader`. Its limit on a cell's length is the process's, so that is put back."""
    before = csv.field_size_limit(LONGEST_LINE)
    try:
        yield csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    finally:
        csv.field_size_limit(before)


def first_rows(lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """Give the trimmed cells of the first rows that parse, and the line after which each starts."""
    rows, starts = [], [0]
    with parsing(lines, separator) as reader, suppress(csv.Error):
        for row in islice(reader, HEAD_ROWS):
            rows.append([cell.strip() for cell in row])
            starts.append(reader.line_num)
    return rows, starts


def find_separator(lines: list[str], usual: str) -> str:
    """Choose among the separators that split the header and most rows alike.

    `csv.Sniffer` alone is misled by titles and by one-column files, so it only settles ties.
    """
    if lines and (stated := re.match(f'"?sep=([{SEPARATORS}])', lines[0])):
        return stated[1]
    lines = lines[: 10 * HEAD_ROWS]
    fits = {mark: _fit(lines, mark) for mark in SEPARATORS if any(mark in line for line in lines)}
    best = max(fits.values(), default=0)
    if not best:
        figures = all(re.fullmatch(r"[-+\d.,\s]*", line) for line in lines[1:])
        return ";" if figures and "," in fits else usual  # One column, with decimal commas.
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
    """Give the share of rows that are as wide as the header, or 0 if that is not split."""
    rows, _ = first_rows(lines, separator)
    header, *below = rows[find_header(rows) :] or [[]]
    if len(header) < 2:
        return 0
    below = [row for row in below if any(row)]
    return (1 + sum(len(row) == len(header) for row in below)) / (1 + len(below))
