"""Rows whose output is not what a Python caller's function makes of their inputs."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from synthcheck.columns import tagged
from synthcheck.columns.column import Array, Column, to_floats
from synthcheck.columns.containers import to_column
from synthcheck.columns.table import Batch, Fields
from synthcheck.errors import InputError, InputTypeError
from synthcheck.metadata import Name
from synthcheck.summaries.numeric.steps import FLOAT32_NOISE, RELATIVE_NOISE
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.wording import counted, quote


def name_of(function: Callable[..., Any]) -> str:
    """Name a function, without the arguments or the address that its `repr` may show."""
    return str(getattr(function, "__name__", type(function).__name__))


class Function:
    """A function from a pandas frame to a value for each of its rows."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function
        self._label = f"The function {quote(name_of(function))} of the constraint ColumnFormula"

    def __reduce__(self) -> tuple[Any, ...]:
        """Travel between Spark's processes, also as a lambda or from the caller's script."""
        from pyspark import cloudpickle

        return _received, (cloudpickle.dumps(self._function),)

    def __call__(self, frame: Any) -> Column:
        index = frame.index
        try:
            result = self._function(frame.copy())
        except Exception as error:  # Its own words may quote a real value.
            raise InputError(f"{self._label} raised {type(error).__name__}.") from error
        if hasattr(result, "reindex") and result.index.sort_values().equals(index):
            result = result.reindex(index)
        try:
            column = to_column(result)
        except InputTypeError:
            column = None
        if column is None or column.kind == "nested" or len(column) != len(index):
            raise InputError(
                f"{self._label} must return a series with one value for each row, and did not "
                f"for {counted(len(index), 'row')}."
            )
        return column

    def require_row_wise(self, frame: Any, result: Column) -> None:
        """Stop if the later half of some rows gives other values without the earlier half."""
        half = np.arange(len(frame) // 2, len(frame))
        if not _equal(self(frame.iloc[half].reset_index(drop=True)), result.take(half)).all():
            raise InputError(
                f"{self._label} looks at other rows than its own, so its table cannot be read in "
                "batches. Pass the table as a data frame."
            )


def _received(data: bytes) -> Function:
    return Function(pickle.loads(data))


def _for_pandas(column: Column) -> Array:
    cells = column.flat()
    return np.array(tagged.python_values(cells), object) if column.mixed else cells.to_numpy()


def _equal(first: Column, second: Column) -> Array:
    """Compare cells by meaning, apart from float noise. Missing equals missing."""
    ours, theirs = first.flat(), second.flat()
    dtypes = ours.dtype, theirs.dtype
    if first.kind == second.kind == "number" and any(dtype.is_float() for dtype in dtypes):
        a, b = to_floats(ours), to_floats(theirs)
        noise = FLOAT32_NOISE if pl.Float32 in dtypes else RELATIVE_NOISE
        return np.isclose(a, b, noise, 0, equal_nan=True)
    if ours.dtype != theirs.dtype:
        ours, theirs = tagged.tag(ours), tagged.tag(theirs)
    return ours.eq_missing(theirs).to_numpy()


@dataclass(frozen=True, eq=False)
class IsNotComputed(RowTest):
    """The function gives something else for the `inputs` than each reading of the output has.

    It gets the inputs under these `names`. `rows` is the size of the whole table.
    """

    inputs: Fields
    outputs: Fields
    names: tuple[Name, ...]
    function: Function
    rows: int

    @property
    def shown(self) -> Fields:
        return *self.inputs, self.outputs[0]

    def fails(self, batch: Batch) -> Array:
        import pandas as pd

        cells = (_for_pandas(batch.column(field)) for field in self.inputs)
        frame = pd.DataFrame(dict(zip(self.names, cells, strict=True)))
        if frame.empty:
            return np.zeros(0, bool)
        result = self.function(frame)
        if 1 < len(frame) < self.rows:
            self.function.require_row_wise(frame, result)
        matches = [_equal(result, batch.column(field)) for field in self.outputs]
        return np.asarray(~np.logical_or.reduce(matches))
