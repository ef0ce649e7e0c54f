"""Real data is dirty: how many real rows may break a rule that is still kept."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

MOST_EXCEPTIONS = 0.01
"""The share of the real rows that put a rule to the test which may break it."""
CONTRAST = 20
"""Unrelated columns must break a rule so many times as often as the real ones do."""
LEAST_CHANCE = 0.02
"""A rule that unrelated columns would break in a smaller share of rows may have no exception."""


def allowance(rows: Any, by_chance: Any = None) -> Any:
    """Give how many of so many rows may break a rule, if `by_chance` would with unrelated columns.

    It takes arrays too.
    """
    by_chance = rows if by_chance is None else by_chance
    most = np.minimum(MOST_EXCEPTIONS * rows, by_chance / CONTRAST)
    return (most * (by_chance >= LEAST_CHANCE * rows)).astype(np.int64)


def most_in_sample(sampled: Any, allowed: Any, rows: int | None = None) -> Any:
    """Give how many exceptions some random rows can hold, if the table has at most `allowed`.

    A greater number refutes the rule, wrongly less than once in a billion times. Without the
    table's `rows`, the rate is taken to be the highest that any rule may have.
    """
    mean = sampled * (MOST_EXCEPTIONS if rows is None else allowed / max(rows, 1))
    return np.minimum(mean + 6 * np.sqrt(mean) + 7, allowed)


def essential(
    exceptions: Mapping[tuple[int, int], int], complete: Sequence[bool]
) -> dict[tuple[int, int], bool]:
    """Keep the pairs of a relation that no others imply, and tell which hold both ways.

    A pair with exceptions never stands in for one that has none, which is the stricter rule.
    """
    exact = {pair for pair, count in exceptions.items() if not count}
    dirty = {pair for pair in exceptions.keys() - exact if pair[::-1] not in exact}
    kept = {pair: pair[::-1] in exact for pair in transitive_reduction(exact, complete)}
    for pair in transitive_reduction(exact | dirty, complete) if dirty else ():
        if pair in dirty:
            kept[pair] = pair[::-1] in dirty
    return kept


def transitive_reduction(
    pairs: Collection[tuple[int, int]], complete: Sequence[bool]
) -> list[tuple[int, int]]:
    """Keep the pairs of a transitive relation that no two others imply, in order.

    A rule says nothing about missing values, so it carries over only through the members that
    are `complete`. A pair that holds both ways is given once, and of several members that are
    all alike, the first stands for the others.
    """
    holds, through = np.zeros((len(complete), len(complete)), bool), np.array(complete, bool)
    for pair in pairs:
        holds[pair] = True
    repeated = np.tril(holds & holds.T)
    kept = holds & ~repeated
    for member, earlier in enumerate(repeated & through):
        if earlier.any():
            kept[member] &= ~holds[earlier.argmax()]
    steps = kept.astype(np.float32)
    kept &= steps[:, through] @ steps[through] == 0
    return [(first, second) for first, second in np.argwhere(kept).tolist()]
