"""Digits that are a code and not a number."""

from dataclasses import dataclass

import numpy as np

from synthcheck.columns.table import Batch, Field
from synthcheck.summaries.base import Summary

MOST_DIGITS = 38
CODE_LIKE = rf"^\s*(\+[0-9]{{7,}}|-?0[0-9]+|[0-9]{{{MOST_DIGITS + 1},}})\s*$"


@dataclass(frozen=True)
class CodeLike(Summary[int]):
    """How many cells of text have digits that a number would not keep.

    Those have a leading zero as in `007`, a phone number's plus, or too many digits for 128 bits.
    """

    field: Field

    def fill(self, batch: Batch) -> int:
        column = batch.column(self.field)
        text = column.values
        # Spaces, signs and zero all sort before "1", which spares most cells the pattern.
        rows = ((text < "1") | (text.str.len_bytes() > MOST_DIGITS)).arg_true()
        hits = np.zeros(len(text), bool)
        hits[rows.to_numpy()] = text.gather(rows).str.contains(CODE_LIKE).to_numpy()
        return int(np.count_nonzero(column.spread(hits)))

    def merge(self, first: int, second: int) -> int:
        return first + second
