"""What the privacy metrics ask of their arguments."""

import warnings
from typing import Any

from synthcheck.arguments import check_count
from synthcheck.dataset.database import Database, MatchedColumn, MatchedTable
from synthcheck.errors import InputError
from synthcheck.metadata import Metadata


def check_subsampling(num_rows_subsample: Any, num_iterations: Any) -> None:
    """Refuse senseless options. The others change nothing, as all rows are used."""
    check_count(num_iterations, "num_iterations")
    if num_rows_subsample is not None:
        check_count(num_rows_subsample, "num_rows_subsample")


def _mismatches(table: MatchedTable) -> str:
    return " ".join(Database({table.name: table}, Metadata({table.name: table.spec})).mismatches())


def require_same_columns(table: MatchedTable) -> None:
    """Refuse tables whose columns differ."""
    if mismatches := _mismatches(table):
        raise InputError(f"{mismatches} This metric needs the same columns on both sides.")


def distance_columns(table: MatchedTable) -> list[MatchedColumn]:
    """Give the columns that a distance is taken over."""
    columns = [column for column in table.statistical() if not column.absent]
    if not columns:
        raise InputError(
            "A distance needs a column of numbers, dates or categories that both tables have."
        )
    if mismatches := _mismatches(table):
        warnings.warn(f"{mismatches} Distances leave that out.", stacklevel=2)
    return columns
