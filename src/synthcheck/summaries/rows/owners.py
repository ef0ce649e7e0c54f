"""Whose each row is, as a hash of its entity's key that is the same in every batch."""

import numpy as np

from synthcheck.columns.coding import run_bounds
from synthcheck.columns.column import Array
from synthcheck.columns.table import Batch, Fields, per_batch
from synthcheck.summaries.keys.uniqueness import is_blank
from synthcheck.summaries.rows.equality import value_hashes

NOBODY = np.uint64(0)
"""The owner of a row whose key is blank. Each such row counts as an entity of its own."""
VACANT = np.uint64(2**64 - 2)
"""Fills the places of owners that a row does not have."""
OWNERS_KEPT = 3
"""Enough to find the two nearest entities other than a row's own."""


@per_batch
def owner_hashes(batch: Batch, key: Fields) -> Array:
    """Hash each row's key, whatever its dtypes."""
    hashes = value_hashes([batch.column(field) for field in key]) | np.uint64(1)
    hashes[is_blank(batch, key)] = NOBODY
    return hashes


def lowest_owners(groups: Array, owners: Array, size: int) -> Array:
    """Give a line for each of `size` groups of rows: its first few owners, and then `VACANT`."""
    kept = np.flatnonzero((groups < size) & (owners != VACANT))
    kept = kept[np.lexsort((owners[kept], groups[kept]))]
    groups, owners = groups[kept], owners[kept]
    new = (run_bounds(groups) | run_bounds(owners))[:-1] | (owners == NOBODY)
    groups, owners = groups[new], owners[new]
    places = np.arange(len(groups)) - groups.searchsorted(groups)
    lines, fit = np.full((size, OWNERS_KEPT), VACANT), places < OWNERS_KEPT
    lines[groups[fit], places[fit]] = owners[fit]
    return lines


def numbered(owners: Array) -> Array:
    """Number the owners from 0, and give each row of `NOBODY` a number of its own."""
    distinct, numbers = np.unique(owners, return_inverse=True)
    blank = np.flatnonzero(owners == NOBODY)[1:]
    numbers[blank] = len(distinct) + np.arange(len(blank))
    return numbers
