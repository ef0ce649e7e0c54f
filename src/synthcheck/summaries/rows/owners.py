"""Whose each row is, as a hash of its entity's key that is the same in every batch."""

import numpy as np

from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, Fields, per_batch
from synthcheck.summaries.keys.uniqueness import is_blank
from synthcheck.summaries.rows.equality import row_hashes
from synthcheck.summaries.rows.sample import canonical

NOBODY = np.uint64(0)
"""The owner of a row whose key is blank. Each such row counts as an entity of its own."""


@per_batch
def owner_hashes(batch: Batch, key: Fields) -> Array:
    """Hash each row's key, whatever its dtypes."""
    hashes = row_hashes([canonical(batch.column(field)) for field in key]) | np.uint64(1)
    hashes[is_blank(batch, key)] = NOBODY
    return hashes


def numbered(owners: Array) -> Array:
    """Number the owners from 0, and give each row of `NOBODY` a number of its own."""
    distinct, numbers = np.unique(owners, return_inverse=True)
    blank = np.flatnonzero(owners == NOBODY)[1:]
    numbers[blank] = len(distinct) + np.arange(len(blank))
    return numbers
