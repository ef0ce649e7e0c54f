"""Where, among the combinations of two columns, the rows that fail a test lie."""

from dataclasses import dataclass

import numpy as np

from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch
from synthcheck.summaries.base import Additive
from synthcheck.summaries.pairs.axes import Axis, groups
from synthcheck.summaries.rows.violations import Tested, failing


@dataclass(frozen=True)
class ViolationsByCell(Tested[Array], Additive[Array]):
    """The failing rows in each cell of a small table. `lines` has each group's line, by axis."""

    axes: tuple[Axis, ...]
    lines: tuple[tuple[int, ...], ...]
    shape: tuple[int, ...]

    def fill(self, batch: Batch) -> Array:
        rows, counts = failing(batch, self.test), np.zeros(self.shape, np.int64)
        cells = tuple(
            np.array(lines, np.int64)[groups(batch, axis)[rows]]
            for axis, lines in zip(self.axes, self.lines, strict=True)
        )
        np.add.at(counts, cells, 1)
        return counts
