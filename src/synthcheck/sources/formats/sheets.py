"""Excel workbooks, read as text without loss of precision."""

import re
import zipfile
import zlib

import fastexcel
import polars as pl

from synthcheck.errors import InputError
from synthcheck.metadata.limits import MOST_SHEET_CELLS
from synthcheck.sources.formats import footers
from synthcheck.sources.formats.file_io import corrupt, utf8_path
from synthcheck.sources.formats.layout import HEAD_ROWS, find_layout
from synthcheck.sources.formats.scan import Scan, limit_columns
from synthcheck.sources.locations import Location
from synthcheck.wording import counted, quote

ERRORS = {"Div0": "#DIV/0!", "NA": "#N/A", "Name": "#NAME?", "Num": "#NUM!", "Ref": "#REF!"}
DATE_CELL = "%Y-%m-%d %H:%M:%S%.f"
DAY_OF_BARE_TIMES = "1899-12-31 "


def scan_sheet(path: Location) -> Scan:
    """Open the largest visible sheet of a workbook."""
    try:
        _limit_cells(path)
        book = fastexcel.read_excel(utf8_path(path).read_bytes())
        sheets = [book.load_sheet(n, header_row=None, dtypes="string") for n in book.sheet_names]
        sheets = [sheet for sheet in sheets if sheet.visible == "visible" and sheet.height]
        if not sheets:
            raise InputError(f"{path} is empty. It needs at least a header row.")
        sheet = max(sheets, key=lambda each: each.height * each.width)
        limit_columns(sheet.width, path)
        cells = _cells(sheet, book.load_sheet(sheet.name, header_row=None, dtypes="float"))
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error):
        raise corrupt(path) from None
    head = [[(cell or "").strip() for cell in row] for row in cells.head(HEAD_ROWS).rows()]
    layout = find_layout(head, path)
    notes = layout.notes
    if len(sheets) > 1:
        notes.append(f"Read {quote(sheet.name)}, the largest of {len(sheets)} sheets in {path}.")
    names = [*layout.names, *[""] * (cells.width - len(layout.names))]
    body = cells.slice(layout.start)
    used = [i for i, name in enumerate(names) if name or body.to_series(i).count()]
    body = _without_empty_rows(body.select(pl.nth(used)), path, notes)
    body = footers.without_totals(body.lazy(), body.height, path, notes).collect()
    frame = pl.DataFrame([_with_dates(column) for column in body])
    return Scan(frame.lazy(), [names[i] for i in used], untyped=True, notes=notes)


def _limit_cells(path: Location) -> None:
    with zipfile.ZipFile(utf8_path(path)) as archive:
        for name in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                continue
            with archive.open(name) as sheet:
                corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
            if corner:
                width = sum((c - 64) * 26**i for i, c in enumerate(reversed(corner[1])))
                if width * int(corner[2]) > MOST_SHEET_CELLS:
                    raise InputError(
                        f"A sheet of {path} spans more than {MOST_SHEET_CELLS:,} cells. Delete "
                        "its unused rows and columns, or save it as CSV."
                    )


def _cells(as_text: fastexcel.ExcelSheet, as_numbers: fastexcel.ExcelSheet) -> pl.DataFrame:
    """Put back what the reader's text lacks: digits past the ninth decimal, and error cells."""
    batch, errors = as_text.to_arrow_with_errors()
    columns = []
    for text, numbers in zip(pl.DataFrame(batch), as_numbers.to_polars(), strict=True):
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


def _with_dates(text: pl.Series) -> pl.Series:
    """Give Excel's date cells a datetime dtype, since they have no text format to validate."""
    if not text.str.contains(r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d").any():
        return text
    if text.str.starts_with(DAY_OF_BARE_TIMES).any():
        return text.str.strip_prefix(DAY_OF_BARE_TIMES)
    dates = text.str.to_datetime(DATE_CELL, time_unit="us", strict=False)
    if dates.null_count() == text.null_count():
        return dates
    return text.str.strip_suffix(" 00:00:00") if (dates.dt.date() == dates).all() else text
