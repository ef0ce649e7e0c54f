"""A first look at how a column is written."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from synthcheck.columns.column import Column
from synthcheck.columns.parsing import USUAL_MARKERS
from synthcheck.columns.table import Batch, Field
from synthcheck.summaries.base import Priority, Summary

SAMPLE_SIZE = 48


@dataclass(frozen=True)
class TextSample(Summary[list[str]]):
    """A few texts from all over a column. They say what to try on all rows, and decide nothing."""

    field: Field
    priority = Priority.EARLY

    def fill(self, batch: Batch) -> list[str]:
        column = batch.column(self.field)
        sample = _spaced(column)
        if len(sample) < SAMPLE_SIZE // 4 < len(column):
            text = column.flat().cast(pl.String).str.strip_chars()
            sample = _spaced(Column(text.filter(~text.is_in([*USUAL_MARKERS, ""]))))
        return sample

    def merge(self, first: list[str], second: list[str]) -> list[str]:
        return first + second

    def is_final(self, state: list[str]) -> bool:
        return len(state) >= 4 * SAMPLE_SIZE


def _spaced(column: Column) -> list[str]:
    rows = np.linspace(0, len(column) - 1, min(SAMPLE_SIZE, len(column))).astype(np.int64)
    cells = replace(column, invalid=None).take(rows).flat().to_list()
    texts = (str(cell).strip() for cell in cells if cell is not None)
    return [text for text in texts if text and text not in USUAL_MARKERS]
