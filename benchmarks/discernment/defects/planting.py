"""What a defect is, and the tools that defects share."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

DEFECTS = {}


class UnsuitableError(Exception):
    """The table offers nothing that this defect would really damage."""


@dataclass(frozen=True)
class Defect:
    """A kind of damage.

    Attributes:
        plant: Takes the halves and a random generator, and gives a `Planted`.
        must_fail: Whether the verdict must be a failure, rather than only a warning.
        adding: The function of `derived` that makes the column it needs, if any.
        panel: Whether it is planted in a `Panel`. Then `adding` gives a new panel.
    """

    plant: Callable
    must_fail: bool
    adding: Callable | None
    panel: bool


@dataclass(frozen=True)
class Planted:
    """A damaged half.

    Attributes:
        columns: What a finding must be about. None at all means the table as a whole.
        what: The damage, in words.
        fits: Tells the findings that name the damage, where the columns cannot.
        options: Keywords for `evaluate`, such as `target`. Each value is one name.
    """

    table: pd.DataFrame
    columns: list[str]
    what: str
    fits: Callable | None = None
    options: dict = field(default_factory=dict)

    def is_named_by(self, finding):
        if self.fits:
            return self.fits(finding)
        return set(self.columns) <= set(finding.columns) if self.columns else not finding.columns


def defect(*, must_fail=False, adding=None, panel=False):
    """Register a function as a kind of defect, under its own name."""

    def register(plant):
        DEFECTS[plant.__name__] = Defect(plant, must_fail, adding, panel)
        return plant

    return register


def require(condition):
    if not condition:
        raise UnsuitableError


def pick(rng, options, suits=lambda option: True):
    """Choose at random among the options that suit."""
    options = list(options)
    for position in rng.permutation(len(options)):
        if suits(options[position]):
            return options[position]
    raise UnsuitableError


def some(rng, values, share):
    """Mark about this share of the values that are not missing."""
    return values.notna() & (rng.random(len(values)) < share)


def changed(halves, column, values, what, given=()):
    """Replace a column of the fresh half. A finding must name it, and any columns `given`."""
    table = halves.fresh.copy()
    table[column] = values
    return Planted(table, [*given, column], what)


def without(halves, rows, columns, what):
    """Drop the marked rows of the fresh half."""
    return Planted(halves.fresh[~rows].reset_index(drop=True), columns, f"{rows.sum()} rows {what}")


def shuffled(rng, values):
    """Put the values in a random order, leaving the missing ones where they are."""
    result, present = values.copy(), values.notna()
    result[present] = rng.permutation(values[present].to_numpy())
    return result


def snapped(wanted, values):
    """Move each wanted number to the nearest of the values.

    A change of shape then keeps the range, decimals and type, which would give it away.
    """
    grid = np.unique(values.dropna())
    nearest = grid[np.searchsorted((grid[1:] + grid[:-1]) / 2, wanted)]
    return pd.Series(nearest, index=values.index).where(values.notna())


def distance(before, after):
    """Give the largest gap between two cumulative distributions, as a share of the rows."""
    before, after = np.sort(before.dropna()), np.sort(after.dropna())
    points = np.concatenate([before, after])
    shares = [np.searchsorted(side, points, "right") / len(side) for side in (before, after)]
    return np.abs(shares[0] - shares[1]).max()
