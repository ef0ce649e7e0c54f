"""Rows below a table that are not part of it: empty ones, and totals."""

import math
import re

import polars as pl

from synthcheck.columns.numbers import NUMBER_FORMATS
from synthcheck.sources.locations import Location
from synthcheck.wording import counted

TOTAL = re.compile(
    r"((grand|sub) ?)?(totals?|sum|summe|gesamt|totale|totaal|suma|somme|итого|合計|合计|总计):?",
    re.IGNORECASE,
)


def _blank_cells() -> pl.Expr:
    return pl.all().cast(pl.String).str.strip_chars().fill_null("") == ""


def blank_row() -> pl.Expr:
    """Mark the rows that hold nothing."""
    return pl.all_horizontal(_blank_cells())


def could_be_blank(rows: pl.LazyFrame) -> bool:
    """Tell whether every column has nulls in other rows, so that an empty row is likely data."""
    return all(rows.filter(~blank_row()).select(_blank_cells().any()).collect().row(0))


def blank_tail(rows: pl.LazyFrame, height: int) -> int:
    """Count the empty rows at the end."""
    if not height or _last_row(rows, height):
        return 0
    last = rows.select(pl.int_range(pl.len()).filter(~blank_row()).max()).collect().item()
    return height - (0 if last is None else last + 1)


def without_blank_tail(
    rows: pl.LazyFrame, height: int, blank: int, path: Location, notes: list[str]
) -> pl.LazyFrame:
    """Drop rows of bare separators at the end, then a row of totals."""
    if blank and could_be_blank(rows):
        return rows
    if blank:
        notes.append(f"Skipped {counted(blank, 'empty row')} at the end of {path}.")
        rows = rows.head(height - blank)
    return without_totals(rows, height - blank, path, notes)


def without_totals(
    rows: pl.LazyFrame, height: int, path: Location, notes: list[str]
) -> pl.LazyFrame:
    """Drop a last row that is labelled as a total, if it really holds a column's sum."""
    cells = _last_row(rows, height) if height > 2 else {}
    labels = [position for position, cell in cells.items() if TOTAL.fullmatch(cell)]
    if not labels or len(cells) < 2:
        return rows
    above = rows.head(height - 1)
    is_label = pl.nth(labels[0]).str.strip_chars() == cells[labels[0]]
    if above.select(is_label.any()).collect().item():
        return rows  # The word is one of the column's categories.
    if any(_adds_up(above, position, cell) for position, cell in cells.items()):
        notes.append(f"Skipped the last row of {path}, which holds the totals of its columns.")
        return above
    notes.append(
        f"The last row of {path} looks like a total, but no column adds up to it, so it was read "
        "as data. Delete it if it is not."
    )
    return rows


def _last_row(rows: pl.LazyFrame, height: int) -> dict[int, str]:
    row = rows.slice(height - 1, 1).collect().row(0)
    texts = ("" if cell is None else str(cell).strip() for cell in row)
    return {position: text for position, text in enumerate(texts) if text}


def _adds_up(above: pl.LazyFrame, position: int, total: str) -> bool:
    for text_format in NUMBER_FORMATS:
        stated = text_format.parse(pl.Series([total])).item()
        if stated is None:
            continue
        cells = pl.nth(position).cast(pl.String).str.strip_chars()
        values = cells.map_batches(
            lambda text, parse=text_format.parse: parse(text).cast(pl.Float64),  # type: ignore[misc]
            pl.Float64,
            is_elementwise=True,
        )
        found = above.select(values.sum()).collect(engine="streaming").item()
        if stated and math.isclose(found, stated, rel_tol=1e-4):
            return True
    return False
