"""What every file reader returns."""

from collections.abc import Callable
from dataclasses import dataclass, field

import polars as pl

from synthcheck.errors import InputError
from synthcheck.metadata.limits import MOST_COLUMNS
from synthcheck.sources.locations import Location


@dataclass(frozen=True)
class Scan:
    """A file, ready to be read.

    Attributes:
        frame: Its columns line up with `names`, whatever they are called in the frame.
        names: The column names, which may be empty or repeated.
        untyped: The columns are text that may stand for anything. Only a sheet's columns of dates
            and the nested columns of JSON have another dtype.
        notes: What the reader assumed or skipped, for the user. `verify` may add to them.
        verify: Runs the checks that need every row. It takes the parsed rows and returns those to
            use, such as without a footer. It returns the same object if nothing changed.
        parts: The frames that `frame` stacks, where it is several files.
        columns: For each of those files, the expressions that made its part from its own columns.
        mended: Reads the file again with a slower, lenient parser, in case `frame` fails to parse.
        parquet: It is Parquet whose columns any reader sees as `frame` has them.
        sparse: The file names only the columns in which it has a value, as JSON may.
    """

    frame: pl.LazyFrame
    names: list[str]
    untyped: bool = False
    notes: list[str] = field(default_factory=list)
    verify: Callable[[pl.LazyFrame], pl.LazyFrame] | None = None
    mended: Callable[[], Scan] | None = None
    parts: list[pl.LazyFrame] = field(default_factory=list)
    columns: list[list[pl.Expr]] = field(default_factory=list)
    parquet: bool = False
    sparse: bool = False


def limit_columns(count: int, path: Location) -> None:
    """Refuse a file that is too wide."""
    if count > MOST_COLUMNS:
        raise InputError(
            f"{path} has {count:,} columns, and the limit is {MOST_COLUMNS:,}. "
            "Check its line ends, or split it."
        )
