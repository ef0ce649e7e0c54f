"""Many files stacked as one table, with the columns of their Hive partitions."""

from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import unquote

import polars as pl

from synthcheck.errors import InputError
from synthcheck.sources.formats.scan import Scan
from synthcheck.sources.locations import Location
from synthcheck.wording import quote

HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
PLAIN_NUMBER = r"^-?((0|[1-9][0-9]*)(\.0|\.[0-9]*[1-9])?([eE][-+]?[0-9]+)?|(?i:inf|infinity|nan))$"
"""A number as programs write it, unlike the codes `007` and `1.10`."""


def stack(scans: Sequence[Scan], files: Sequence[Location], root: Location) -> Scan:
    """Concatenate files. Hive partitions (`column=value` folders) below `root` add columns."""
    untyped, names = scans[0].untyped, _shared_names(scans, files)
    columns = [_by_name(scan, names) for scan in scans]
    _agree_on_types(columns, scans, files, names)
    folders = [_partition(file, root) for file in files]
    added = list(dict.fromkeys(name for folder in folders for name in folder if name not in names))
    for name in added:
        values = _typed([folder.get(name) for folder in folders], untyped)
        for cells, value in zip(columns, values, strict=True):
            cells.append(pl.lit(value, values.dtype))
    return concatenate(scans, names + added, columns)


def concatenate(scans: Sequence[Scan], names: list[str], columns: list[list[pl.Expr]]) -> Scan:
    """Stack files, given for each the expressions that make the table's columns from its own."""

    def aligned(parts: Sequence[pl.LazyFrame]) -> list[pl.LazyFrame]:
        return [
            part.select(cell.alias(str(i)) for i, cell in enumerate(cells))
            for part, cells in zip(parts, columns, strict=True)
        ]

    def verify(rows: pl.LazyFrame) -> pl.LazyFrame:
        parts = [scan.verify(scan.frame) if scan.verify else scan.frame for scan in scans]
        notes.extend(note for note in _notes(scans) if note not in notes)
        unchanged = all(part is scan.frame for part, scan in zip(parts, scans, strict=True))
        return rows if unchanged else pl.concat(aligned(parts), how="vertical_relaxed")

    def mended() -> Scan:
        return concatenate([s.mended() if s.mended else s for s in scans], names, columns)

    notes, frames = _notes(scans), aligned([scan.frame for scan in scans])
    return Scan(
        pl.concat(frames, how="vertical_relaxed"),
        names,
        scans[0].untyped,
        notes,
        verify if any(scan.verify for scan in scans) else None,
        parts=frames,
        columns=columns,
        mended=mended if any(scan.mended for scan in scans) else None,
        parquet=all(scan.parquet for scan in scans),
    )


def _notes(scans: Sequence[Scan]) -> list[str]:
    return list(dict.fromkeys(note for scan in scans for note in scan.notes))


def _shared_names(scans: Sequence[Scan], files: Sequence[Location]) -> list[str]:
    first = scans[0]
    if all(scan.sparse for scan in scans):
        return list(dict.fromkeys(name for scan in scans for name in scan.names))
    for scan, file in zip(scans, files, strict=True):
        reordered = sorted(scan.names) == sorted(first.names) == sorted(set(first.names))
        if not (scan.names == first.names or reordered) or scan.untyped != first.untyped:
            raise InputError(
                f"{file} and {files[0]} differ in their columns or format, "
                "so they cannot be parts of one table."
            )
    return first.names


def _by_name(scan: Scan, names: list[str]) -> list[pl.Expr]:
    if scan.names == names:
        return [pl.nth(position) for position in range(len(names))]
    places = {name: position for position, name in enumerate(scan.names)}
    return [pl.nth(places[name]) if name in places else pl.lit(None, pl.String) for name in names]


def _agree_on_types(
    columns: list[list[pl.Expr]], scans: Sequence[Scan], files: Sequence[Location], names: list[str]
) -> None:
    """Cast the columns whose dtype differs between parts, where Polars' supertype would mislead.

    A part that has no value in a column says nothing of its type: pandas saves it as floats.
    """
    schemas = [
        scan.frame.select(c.alias(str(i)) for i, c in enumerate(cells)).collect_schema().dtypes()
        for scan, cells in zip(scans, columns, strict=True)
    ]
    for position, dtypes in enumerate(zip(*schemas, strict=True)):
        if len(set(dtypes)) == 1:
            continue
        cells = [part[position] for part in columns]
        filled = [i for i, s in enumerate(scans) if _has_values(s.frame, cells[i], dtypes[i])]
        common = _common_type({dtypes[i] for i in filled or [0]})
        if common is None:
            one = filled[0]
            other = next((i for i in filled if not _common_type({dtypes[one], dtypes[i]})), one)
            raise InputError(
                f"Column {quote(names[position])} is {dtypes[one].base_type()} in {files[one]} and "
                f"{dtypes[other].base_type()} in {files[other]}. Save all parts with one type."
            )
        for index, part in enumerate(columns):
            blank = pl.when(cells[index].is_null()).then(pl.lit(None, common))
            part[position] = cells[index].cast(common) if index in filled else blank


def _has_values(frame: pl.LazyFrame, cell: pl.Expr, dtype: pl.DataType) -> bool:
    present = cell.is_not_nan() if dtype.is_float() else cell.is_not_null()
    return bool(frame.filter(present).select(pl.first()).head(1).collect().height)


def _common_type(dtypes: set[pl.DataType]) -> pl.DataType | None:
    if len(dtypes) == 1:
        return next(iter(dtypes))
    if all(dtype in (pl.Date, pl.Datetime) for dtype in dtypes):
        return pl.Datetime("us")  # The instant in UTC, whatever each part's zone.
    if any(dtype in (pl.String, pl.Categorical, pl.Enum) for dtype in dtypes):
        if any(dtype.is_nested() or dtype == pl.Duration for dtype in dtypes):
            return None
        return pl.Binary() if pl.Binary() in dtypes else pl.String()
    if len({d.base_type() if d.is_temporal() else d.is_nested() for d in dtypes}) == 1:
        with suppress(pl.exceptions.PolarsError):
            empty = [pl.DataFrame(schema={"": dtype}) for dtype in dtypes]
            return pl.concat(empty, how="vertical_relaxed").dtypes[0]
    return None


def _partition(file: Location, root: Location) -> dict[str, str | None]:
    folders = file.parts[len(root.parts) : -1]
    pairs = (map(unquote, folder.split("=", 1)) for folder in folders if "=" in folder)
    return {name: None if value == HIVE_NULL else value for name, value in pairs}


def _typed(texts: list[str | None], untyped: bool) -> pl.Series:
    """Read partition values as booleans, numbers or dates, where that loses nothing."""
    text = pl.Series(texts, dtype=pl.String)
    if untyped:
        return text
    if set(texts) <= {"true", "false", None} or set(texts) <= {"True", "False", None}:
        return text.str.to_lowercase() == "true"
    if text.str.contains(r"^-?(0|[1-9][0-9]*)$").all():
        values = text.cast(pl.Int64, strict=False)
    elif text.str.contains(PLAIN_NUMBER).all():
        values = text.cast(pl.Float64, strict=False)
    elif text.str.contains(r"^\d{4}-\d\d-\d\d$").all():
        values = text.str.to_date("%Y-%m-%d", strict=False)
    else:
        values = text.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="us", strict=False)
    intact = values.null_count() == text.null_count() and values.n_unique() == text.n_unique()
    return values if intact else text
