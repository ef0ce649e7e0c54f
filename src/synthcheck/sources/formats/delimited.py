"""CSV and TSV files.

Polars reads a well-formed file directly. It silently pads short rows, and fails on unbalanced
quotes and mixed line ends, so any other file is first mended: rewritten as a well-formed copy.
"""

from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from synthcheck.sources.formats import footers
from synthcheck.sources.formats.file_io import (
    BLOCK,
    for_polars,
    lines_of,
    open_bytes,
    open_text,
    undecodable,
)
from synthcheck.sources.formats.layout import Layout, Rows, find_layout
from synthcheck.sources.formats.lenient_csv import (
    ESCAPED_QUOTE,
    bad_quotes,
    find_separator,
    first_rows,
    mend,
)
from synthcheck.sources.formats.scan import Scan, limit_columns
from synthcheck.sources.locations import Location

FIRST_LINES = 2000


def scan_delimited(path: Location, encoding: str | None, usual: str = ",") -> Scan:
    """Open a text file, whose separator is `usual` unless its first lines show another."""
    lines = _first_lines(path, encoding)
    separator = find_separator(lines, usual)
    rows, starts = first_rows(lines, separator)
    if lines and not rows:
        raise bad_quotes(path, 1)
    limit_columns(max(map(len, rows), default=0), path)
    layout = find_layout(rows, path)
    if "\0" in "".join(layout.names):
        raise undecodable(path, encoding)
    file = _File(path, encoding, separator, starts[layout.start], layout)
    if not file.starts_well_formed(lines, rows[layout.start :]):
        return file.mended()
    source = for_polars(path, encoding)
    return Scan(
        file.frame(source, separator, file.skipped),
        layout.names,
        untyped=True,
        notes=layout.notes,
        verify=lambda parsed: file.verified(parsed, source),
        mended=file.mended,
    )


def _first_lines(path: Location, encoding: str | None) -> list[str]:
    """Read some thousand lines or a megabyte, and stop outside a quoted cell."""
    lines, size, quotes = [], 0, 0
    with open_text(path, encoding) as text:
        for line in lines_of(text, path):
            lines.append(line)
            size, quotes = size + len(line), quotes + line.count('"')
            enough = size > BLOCK or len(lines) >= FIRST_LINES
            if (size > 2 * BLOCK if quotes % 2 else enough) and len(lines) > 4:
                break
    return lines


@dataclass(frozen=True)
class _File:
    path: Location
    encoding: str | None
    separator: str
    skipped: int
    layout: Layout

    def frame(self, source: Path | bytes, separator: str, skipped: int) -> pl.LazyFrame:
        return pl.scan_csv(
            source,
            has_header=False,
            separator=separator,
            skip_lines=skipped,
            schema={str(position): pl.String for position in range(len(self.layout.names))},
            glob=False,
        )

    def starts_well_formed(self, lines: list[str], rows: Rows) -> bool:
        """Tell whether Polars parses the first lines, and sees the first rows as Python does."""
        text = "".join(lines)
        if "\r" in text and text.count("\r") != text.count("\r\n"):
            return False
        try:
            head = self.frame(text.encode(), self.separator, self.skipped).collect()
        except OSError, pl.exceptions.PolarsError:
            return False
        seen = [[(cell or "").strip() for cell in row] for row in head.head(len(rows)).rows()]
        return seen == [row or [""] * head.width for row in rows]

    def mended(self) -> Scan:
        names, notes = self.layout.names, self.layout.notes
        copy = mend(self.path, self.encoding, self.separator, self.skipped, len(names), notes)
        scan = Scan(self.frame(copy, ",", 1), names, untyped=True, notes=notes)
        return replace(scan, verify=self.verified)

    def verified(self, rows: pl.LazyFrame, source: Path | None = None) -> pl.LazyFrame:
        """Drop footers. Given the `source`, first check that Polars misread no row."""
        if source is not None and _has_escaped_quote(source):
            return self.verified(self.mended().frame)
        notes = self.layout.notes
        per_row = len(self.layout.names) - 1  # The separators in a row.
        height, nulls = rows.select(pl.len(), pl.nth(per_row).null_count()).collect().row(0)
        if not per_row:
            return _without_last_blank_lines(rows, height) if nulls else rows
        blank = footers.blank_tail(rows, height)
        if source is not None and nulls:  # A short row or a blank line ends in a null.
            found = self._separators(source)
            if blank and found == (height - blank) * per_row:
                height -= blank
                return footers.without_totals(rows.head(height), height, self.path, notes)
            if found != height * per_row:
                return self.verified(self.mended().frame)
        return footers.without_blank_tail(rows, height, blank, self.path, notes)

    def _separators(self, source: Path) -> int:
        """Count the separators outside quotes, below the header."""
        count, quoted = 0, False
        with open_bytes(source) as raw:
            list(islice(raw, self.skipped))
            while block := raw.read(BLOCK):
                data = np.frombuffer(block, np.uint8)
                is_separator = data == ord(self.separator)
                if quoted or b'"' in block:
                    inside = np.logical_xor.accumulate(data == ord('"')) ^ quoted
                    is_separator, quoted = is_separator & ~inside, bool(inside[-1])
                count += int(np.count_nonzero(is_separator))
        return count


def _has_escaped_quote(source: Path) -> bool:
    """Detect a backslash before a quote. If that escapes it, Polars silently drops the quote."""
    last = b""
    with open_bytes(source) as raw:
        while block := raw.read(BLOCK):
            if (b"\\" in block or last == b"\\") and ESCAPED_QUOTE.encode() in last + block:
                return True
            last = block[-1:]
    return False


def _without_last_blank_lines(rows: pl.LazyFrame, height: int) -> pl.LazyFrame:
    """In one column a blank line is a missing value, but only between values."""
    last = rows.select(pl.first().is_not_null().arg_true().max()).collect().item()
    return rows if last == height - 1 else rows.head(0 if last is None else last + 1)
