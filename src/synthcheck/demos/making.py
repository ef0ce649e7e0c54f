"""What the demos' generators share."""

from typing import Any

import numpy as np
import polars as pl

from synthcheck.columns.column import Array

Tables = dict[str, pl.DataFrame]
Made = tuple[Tables, Tables, dict[str, Any]]

ID, NUMBER = {"sdtype": "id"}, {"sdtype": "numerical"}
CATEGORY, BOOLEAN = {"sdtype": "categorical"}, {"sdtype": "boolean"}
DATE = {"sdtype": "datetime", "datetime_format": "%Y-%m-%d"}


def days(offsets: Array) -> pl.Series:
    """Write days from the start of 2023 as text."""
    return pl.Series(np.datetime_as_string(np.datetime64("2023-01-01") + offsets.astype("m8[D]")))


def table(primary_key: str | None, **columns: dict[str, str]) -> dict[str, Any]:
    """Describe a table in SDV's format."""
    described: dict[str, Any] = {"columns": {name: dict(spec) for name, spec in columns.items()}}
    return described | ({"primary_key": primary_key} if primary_key else {})
