"""The files that a lazy frame reads."""

import re

import polars as pl

SCAN = re.compile(r"SCAN \[(.*?)(?:, \.\.\. \d+ other sources?)?\]$", re.MULTILINE)


def scanned_files(frame: pl.LazyFrame) -> list[str]:
    """Give the paths that a frame's plan names. Of a long list, it names only the first."""
    try:
        lists = SCAN.findall(frame.explain(optimized=False))
    except pl.exceptions.PolarsError, OSError:
        return []  # Opening the frame will say what is wrong.
    return [path for paths in lists for path in (paths, *paths.split(", "))]
