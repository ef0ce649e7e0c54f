"""Writing an irregular text file again in the one form that Polars reads without surprises."""

import csv
import re
from itertools import islice
from pathlib import Path

from synthcheck.errors import InputError
from synthcheck.sources.formats.dialect import parsing
from synthcheck.sources.formats.footers import TOTAL
from synthcheck.sources.formats.streams import lines_of, open_text, scratch_file
from synthcheck.wording import counted

_NOT_A_ROW = re.compile(r"```|\x1a|#( .*)?|\(\d+ rows?( affected)?\)")
"""A closing code fence, an end-of-file mark, a comment, or the count that SQL clients add."""


def mend(
    path: Path, encoding: str | None, separator: str, skipped: int, width: int, notes: list[str]
) -> Path:
    """Copy the rows after the `skipped` lines, below one line that stands for the header."""
    copy, remarks, line = scratch_file(), 0, skipped + 1
    with (
        open_text(path, encoding) as text,
        parsing(islice(lines_of(text, path), skipped, None), separator) as reader,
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
                    remarks += 1
                else:
                    writer.writerow(_fitted(row, width, f"Line {line:,} of {path}"))
                line = skipped + reader.line_num + 1
        except csv.Error:
            raise bad_quotes(path, line) from None
    if remarks:
        notes.append(f"Skipped {counted(remarks, 'line')} of remarks among the rows of {path}.")
    return copy


def bad_quotes(path: Path, line: int) -> InputError:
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
