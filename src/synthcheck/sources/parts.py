"""One table from many files: parts, globs and Hive partitions."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from synthcheck.errors import InputError
from synthcheck.sources.formats.scan import Scan

HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def stack(scans: Sequence[Scan], files: Sequence[Path], given: str) -> Scan:
    """Put files one below the other. Folders named `column=value` below `given` add columns."""
    first = scans[0]
    for scan, file in zip(scans, files, strict=True):
        reordered = sorted(scan.names) == sorted(first.names) == sorted(set(first.names))
        if not (scan.names == first.names or reordered) or scan.untyped != first.untyped:
            raise InputError(
                f"{file} and {files[0]} differ in their columns or format, "
                "so they cannot be parts of one table."
            )
    folders = [_partition(file, Path(given)) for file in files]
    added = [name for name in folders[0] if name not in first.names]
    constants = [_typed([folder.get(name) for folder in folders], first.untyped) for name in added]

    def aligned(parts: Sequence[pl.LazyFrame]) -> list[pl.LazyFrame]:
        frames = []
        for index, (scan, part) in enumerate(zip(scans, parts, strict=True)):
            same = scan.names == first.names
            order = range(len(first.names)) if same else map(scan.names.index, first.names)
            cells = [*map(pl.nth, order), *(pl.lit(c[index], c.dtype) for c in constants)]
            frames.append(part.select(cell.alias(str(i)) for i, cell in enumerate(cells)))
        return frames

    def verify(rows: pl.LazyFrame) -> pl.LazyFrame:
        parts = [scan.verify(scan.frame) if scan.verify else scan.frame for scan in scans]
        notes[:] = _notes(scans)
        unchanged = all(part is scan.frame for part, scan in zip(parts, scans, strict=True))
        return rows if unchanged else pl.concat(aligned(parts), how="vertical_relaxed")

    def mended() -> Scan:
        return stack([scan.mended() if scan.mended else scan for scan in scans], files, given)

    notes, frames = _notes(scans), aligned([scan.frame for scan in scans])
    return Scan(
        pl.concat(frames, how="vertical_relaxed"),
        first.names + added,
        first.untyped,
        notes,
        verify if any(scan.verify for scan in scans) else None,
        parts=frames,
        mended=mended if any(scan.mended for scan in scans) else None,
    )


def _notes(scans: Sequence[Scan]) -> list[str]:
    return list(dict.fromkeys(note for scan in scans for note in scan.notes))


def _partition(file: Path, root: Path) -> dict[str, str | None]:
    folders = file.parent.relative_to(root).parts if root.is_dir() else file.parent.parts
    pairs = (map(unquote, folder.split("=", 1)) for folder in folders if "=" in folder)
    return {name: None if value == HIVE_NULL else value for name, value in pairs}


def _typed(texts: list[str | None], untyped: bool) -> pl.Series:
    """Give partition values the type in which they are written back unchanged."""
    text = pl.Series(texts, dtype=pl.String)
    if untyped:
        return text
    if set(texts) <= {"true", "false", None}:
        return text == "true"
    readings = (text.cast(dtype, strict=False) for dtype in (pl.Int64, pl.Float64))
    return next((values for values in readings if values.cast(pl.String).equals(text)), text)
