"""Dropping the rules that follow from others, such as a <= c beside a <= b and b <= c."""

from collections.abc import Collection, Sequence

import numpy as np


def transitive_reduction(
    pairs: Collection[tuple[int, int]], complete: Sequence[bool]
) -> list[tuple[int, int]]:
    """Keep the pairs of a transitive relation that no two others imply, in order.

    A rule says nothing about rows with a gap, so it carries over only through the members that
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
