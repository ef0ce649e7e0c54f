"""Whole rows that are repeated, too few, or taken from the real data."""

import numpy as np
import pandas as pd

from benchmarks.discernment.defects.planting import Planted, defect, pick, require


def _taken(halves, positions, what):
    return Planted(halves.fresh.iloc[positions].reset_index(drop=True), [], what)


def _leaked(halves, copies, what):
    """Put the copies in place of as many fresh rows. Any finding on privacy names them."""
    table = pd.concat([copies, halves.fresh.iloc[len(copies) :]], ignore_index=True)
    return Planted(table, [], what, fits=lambda finding: finding.area == "privacy")


@defect(must_fail=True)
def one_row_repeated(halves, rng):
    require(halves.unique_share >= 0.5)
    return _taken(halves, [0] * len(halves.fresh), "one row, over and over")


@defect(must_fail=True)
def rows_repeated_six_times(halves, rng):
    require(halves.unique_share >= 0.8)
    positions = rng.permutation(np.arange(len(halves.fresh)) // 6)
    return _taken(halves, positions, "a sixth of the rows, six times each")


@defect()
def repeated_batch(halves, rng):
    require(halves.unique_share >= 0.95)
    positions = np.arange(len(halves.fresh)) % int(0.75 * len(halves.fresh))
    return _taken(halves, positions, "the last quarter repeats the first")


@defect()
def three_rows(halves, rng):
    return _taken(halves, [0, 1, 2], "only 3 rows")


@defect(must_fail=True)
def all_rows_copied(halves, rng):
    require(halves.unique_share >= 0.8)
    return _leaked(halves, halves.real.sample(frac=1, random_state=rng), "the real rows, shuffled")


@defect(must_fail=True)
def some_rows_copied(halves, rng):
    require(halves.unique_share >= 0.95)
    return _leaked(halves, halves.real.sample(frac=0.1, random_state=rng), "10% are real rows")


@defect(must_fail=True)
def nudged_copies(halves, rng):
    """Half the rows are real ones, with one finely graded number moved to its next value."""
    require(halves.unique_share >= 0.95 and halves.real.shape[1] >= 8)
    column = pick(rng, halves.measures, lambda c: halves.distinct[c] >= 200)
    copies = halves.real.sample(frac=0.5, random_state=rng)
    grid = np.unique(halves.both[column].dropna())
    copies[column] = copies[column].map(dict(zip(grid, [*grid[1:], grid[-2]], strict=True)))
    return _leaked(halves, copies, f"50% are real rows with {column} nudged")


@defect(must_fail=True)
def a_tenth_with_noise(halves, rng):
    """A tenth of the rows are real ones, with slight noise on every finely graded number."""
    require(halves.unique_share >= 0.95 and halves.real.shape[1] >= 8)
    columns = [c for c in halves.measures if halves.distinct[c] >= 200]
    require(len(columns) >= 2)
    copies = halves.real.sample(frac=0.1, random_state=rng)
    for column in columns:
        grid = np.unique(halves.both[column].dropna())
        places = grid.searchsorted(copies[column]) + rng.choice([-1, 1], len(copies))
        moved = pd.Series(grid[places.clip(0, len(grid) - 1)], copies.index)
        copies[column] = moved.where(copies[column].notna())
    return _leaked(halves, copies, "10% are real rows with their numbers nudged")


@defect()
def extreme_rows_copied(halves, rng):
    require(halves.unique_share >= 0.95 and len(halves.measures) >= 3)
    numbers = halves.real[list(halves.measures)]
    extreme = ((numbers - numbers.mean()) / numbers.std()).abs().sum(axis=1).nlargest(7).index
    return _leaked(halves, halves.real.loc[extreme], "the 7 most extreme real rows")


@defect(must_fail=True)
def identifying_columns_copied(halves, rng):
    columns = [c for c in halves.measures if halves.distinct[c] >= 30]
    require(len(columns) >= 3 and halves.real.shape[1] >= 8)
    chosen = [str(column) for column in rng.choice(columns, 3, replace=False)]
    require(halves.real.duplicated(chosen, keep=False).mean() <= 0.1)
    table = halves.fresh.iloc[: len(halves.real)].reset_index(drop=True)
    table[chosen] = halves.real[chosen].iloc[: len(table)].reset_index(drop=True)
    return Planted(
        table,
        chosen,
        f"{', '.join(chosen)} are copied together",
        fits=lambda finding: finding.area == "privacy",
    )
