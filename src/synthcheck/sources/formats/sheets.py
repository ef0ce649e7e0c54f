"""Excel workbooks, read as text without loss of precision."""

import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import ParseError

import fastexcel
import polars as pl

from synthcheck.columns.numbers import Duration
from synthcheck.errors import InputError
from synthcheck.metadata.limits import MOST_SHEET_CELLS
from synthcheck.sources.formats import footers, workbooks
from synthcheck.sources.formats.file_io import corrupt, empty_file, utf8_path
from synthcheck.sources.formats.layout import HEAD_ROWS, find_layout
from synthcheck.sources.formats.scan import Scan, limit_columns
from synthcheck.sources.locations import Location
from synthcheck.wording import counted, quote

ERRORS = {"Div0": "#DIV/0!", "NA": "#N/A", "Name": "#NAME?", "Num": "#NUM!", "Ref": "#REF!"}
DATE_CELL = "%Y-%m-%d %H:%M:%S%.f"
EARLY_DATE = r"^(18|19[0-2])\d+-\d\d-\d\d \d\d:"
"""What the reader's text makes of a duration: that long after the workbook's first day."""


def scan_sheet(path: Location) -> Scan:
    """Open the largest visible sheet of a workbook."""
    try:
        with zipfile.ZipFile(source := utf8_path(path)) as archive:
            if workbooks.largest_span(archive) > MOST_SHEET_CELLS:
                raise InputError(
                    f"A sheet of {path} spans more than {MOST_SHEET_CELLS:,} cells. Delete its "
                    "unused rows and columns, or save it as CSV."
                )
            try:
                return _scan(source, archive, path)
            except fastexcel.FastExcelError:
                return _scan(workbooks.with_errors_as_text(archive), archive, path)
    except fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, ParseError:
        raise corrupt(path) from None


def _scan(source: Path, archive: zipfile.ZipFile, path: Location) -> Scan:
    book = fastexcel.read_excel(source.read_bytes())
    sheets = [book.load_sheet(n, header_row=None, dtypes="string") for n in book.sheet_names]
    sheets = [sheet for sheet in sheets if sheet.visible == "visible" and sheet.height]
    if not sheets:
        raise empty_file(path)
    sheet = max(sheets, key=lambda each: each.height * each.width)
    limit_columns(sheet.width, path)
    load = partial(book.load_sheet, sheet.name, header_row=None)
    numbers = load(dtypes="float", skip_rows=0)  # With the empty rows above the first cell.
    above = numbers.height - sheet.height
    cells = _cells(sheet, numbers.to_polars().slice(above))
    head = [[(cell or "").strip() for cell in row] for row in cells.head(HEAD_ROWS).rows()]
    layout = find_layout(head, path)
    notes = layout.notes
    if len(sheets) > 1:
        notes.append(f"Read {quote(sheet.name)}, the largest of {len(sheets)} sheets in {path}.")
    names = [*layout.names, *[""] * (cells.width - len(layout.names))]
    top, left = above + layout.start, sheet.selected_columns[0].absolute_index
    body = _with_durations(cells.slice(layout.start), partial(load, skip_rows=top))
    body, merged = _unmerged(body, workbooks.merged_cells(archive, sheet.name), top, left)
    if merged:
        notes.append(f"Repeated {counted(merged, 'merged cell')} of {path} over the cells covered.")
    used = [i for i, name in enumerate(names) if name or body.to_series(i).count()]
    body = _without_empty_rows(body.select(pl.nth(used)), path, notes)
    body = footers.without_totals(body.lazy(), body.height, path, notes).collect()
    first_day = workbooks.first_day(archive)
    frame = pl.DataFrame([_with_dates(column, first_day) for column in body])
    return Scan(frame.lazy(), [names[i] for i in used], untyped=True, notes=notes)


def _with_durations(body: pl.DataFrame, load: Callable[..., fastexcel.ExcelSheet]) -> pl.DataFrame:
    """Write the cells in a format such as `[h]:mm` as pandas writes a duration."""
    early = [i for i, text in enumerate(body) if text.str.contains(EARLY_DATE).any()]
    if not early:
        return body
    typed = load(schema_sample_rows=None).to_polars()
    for position in early:
        spans, text = typed.to_series(position), body.to_series(position)
        if spans.dtype == pl.Duration:
            body = body.with_columns(Duration.write(spans).fill_null(text).alias(text.name))
    return body


def _unmerged(
    body: pl.DataFrame, merged: list[tuple[range, range]], top: int, left: int
) -> tuple[pl.DataFrame, int]:
    """Give a merged cell's value to each cell that it covers, and count such merged cells.

    `top` and `left` are the body's place in the sheet. A row that holds nothing else stays empty.
    """
    if not merged:
        return body, 0
    filled = body.select(~footers.blank_row()).to_series().to_numpy() | (body.width == 1)
    columns, count = [column.to_list() for column in body], 0
    for rows, spanned in merged:
        row, column = rows.start - top, spanned.start - left
        if 0 <= row < body.height and 0 <= column < body.width:
            count += 1
            for cells in columns[column : column + len(spanned)]:
                for covered in filled[row : row + len(rows)].nonzero()[0] + row:
                    cells[covered] = columns[column][row]
    return pl.DataFrame(columns, body.schema, orient="col"), count


def _cells(as_text: fastexcel.ExcelSheet, as_numbers: pl.DataFrame) -> pl.DataFrame:
    """Put back what the reader's text lacks: digits past the ninth decimal, and error cells."""
    batch, errors = as_text.to_arrow_with_errors()
    columns = []
    for text, numbers in zip(pl.DataFrame(batch), as_numbers, strict=True):
        rounded = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
        columns.append(numbers.cast(pl.String).zip_with(rounded, text))
    faults: dict[int, dict[int, str]] = {}
    for error in errors.errors if errors else ():
        row, column = error.offset_position
        word = next((w for kind, w in ERRORS.items() if f"({kind})" in error.detail), "#VALUE!")
        faults.setdefault(column, {})[row] = word
    for column, words in faults.items():
        columns[column].scatter(list(words), list(words.values()))
    return pl.DataFrame({str(position): column for position, column in enumerate(columns)})


def _without_empty_rows(body: pl.DataFrame, path: Location, notes: list[str]) -> pl.DataFrame:
    kept = body.filter(~footers.blank_row())
    if body.width == 1 or kept.height == body.height or footers.could_be_blank(body.lazy()):
        return body
    notes.append(f"Skipped {counted(body.height - kept.height, 'empty row')} of {path}.")
    return kept


def _with_dates(text: pl.Series, first_day: str) -> pl.Series:
    """Give Excel's date cells a datetime dtype, since they have no text format to validate."""
    if not text.str.contains(r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d").any():
        return text
    bare = text.str.starts_with(f"{first_day} ")
    # Unlike 1899-12-31, the first day of 1904 is also a date that a cell can hold.
    if bare.any() and (first_day < "1900" or bare.sum() == text.str.contains(r"^\d{4}-").sum()):
        return text.str.strip_prefix(f"{first_day} ")
    dates = text.str.to_datetime(DATE_CELL, time_unit="us", strict=False)
    if dates.null_count() == text.null_count():
        return dates
    return text.str.strip_suffix(" 00:00:00") if (dates.dt.date() == dates).all() else text
