"""Arrow's types that Polars cannot import, or would take for their bare storage."""

import json
from typing import Any

import polars as pl
import pyarrow as pa

from synthcheck.columns.column import MOST_DIGITS, CellError

UUID_GROUPS = r"^(.{8})(.{4})(.{4})(.{4})"


def is_plain(field: Any) -> bool:
    """Tell whether Polars reads a field, or all that is nested in it, as what it stands for."""
    kind = field.type
    if _extension(field) is not None:
        return False
    if pa.types.is_timestamp(kind):
        return kind.tz is None or kind.tz[:1] not in ("+", "-")
    if pa.types.is_dictionary(kind):
        return is_plain(pa.field("", kind.value_type))
    unknown = (
        pa.types.is_decimal256,
        pa.types.is_interval,
        pa.types.is_run_end_encoded,
        pa.types.is_list_view,
        pa.types.is_large_list_view,
        pa.types.is_union,
    )
    inner = map(kind.field, range(kind.num_fields))
    return not any(test(kind) for test in unknown) and all(map(is_plain, inner))


def _extension(field: Any) -> tuple[str, bytes] | None:
    """Give an extension type's name and settings. Until it is registered, they are metadata."""
    if isinstance(field.type, pa.ExtensionType):
        return field.type.extension_name, field.type.__arrow_ext_serialize__()
    if isinstance(field.type, pa.BaseExtensionType):
        return field.type.extension_name, b""
    metadata = field.metadata or {}
    if name := metadata.get(b"ARROW:extension:name"):
        return name.decode(errors="replace"), metadata.get(b"ARROW:extension:metadata", b"")
    return None


def plain_array(cells: Any, field: Any = None) -> Any:
    """Convert an array to a plain type with the same meaning, as pandas' own would be read.

    What has no such type becomes empty bytes, and is then skipped like any binary column.
    """
    field = field or pa.field("", cells.type)
    if is_plain(field):
        return cells
    if isinstance(cells, pa.ChunkedArray):
        chunks = cells.chunks or [cells.combine_chunks()]
        return pa.chunked_array([plain_array(chunk, field) for chunk in chunks])
    kind = cells.type
    if extension := _extension(field):
        return _from_extension(getattr(cells, "storage", cells), *extension)
    if pa.types.is_timestamp(kind):
        return cells.cast(pa.timestamp(kind.unit, "UTC"))
    if pa.types.is_dictionary(kind):
        return plain_array(cells.dictionary).take(cells.indices)
    if pa.types.is_run_end_encoded(kind):
        import pyarrow.compute as pc

        return plain_array(pc.run_end_decode(cells))
    if pa.types.is_decimal256(kind):
        if kind.precision <= MOST_DIGITS:
            return cells.cast(pa.decimal128(kind.precision, kind.scale))
        if kind.scale:  # Through text, to give the float that a CSV file would.
            return cells.cast(pa.string()).cast(pa.float64())
        try:
            return cells.cast(pa.decimal128(MOST_DIGITS, 0))
        except pa.ArrowInvalid:
            raise CellError(
                f"has whole numbers of over {MOST_DIGITS} digits. Save it as text."
            ) from None
    return pa.nulls(len(cells), pa.binary())


def _from_extension(storage: Any, name: str, settings: bytes) -> Any:
    if name == "arrow.bool8":
        return storage.cast(pa.bool_())
    if name == "arrow.uuid":
        digits = pl.Series(storage).bin.encode("hex")
        return digits.str.replace(UUID_GROUPS, "${1}-${2}-${3}-${4}-").to_arrow()
    if name not in ("pandas.period", "pandas.interval"):
        return plain_array(storage)
    import pandas as pd

    described = json.loads(settings)
    if name == "pandas.period":
        ordinals = storage.fill_null(pd.NaT.value).to_numpy()
        starts = pd.PeriodIndex.from_ordinals(ordinals, freq=described["freq"]).to_timestamp()
        return pa.array(starts, from_pandas=True)
    left, right = (side.to_pandas() for side in storage.flatten())
    intervals = pd.arrays.IntervalArray.from_arrays(left, right, described["closed"])
    return pa.array([None if pd.isna(each) else str(each) for each in intervals], pa.string())
