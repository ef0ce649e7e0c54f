"""Columns that form a grid, such as every shop in every month.

No real row has another in its cell, while every honest synthetic row has one. Distances in these
columns would make honest rows look like copies.
"""

import math
from itertools import combinations

from synthcheck.columns.column import Column
from synthcheck.summaries.neighbours.blocks import collision_rate
from synthcheck.summaries.rows.distinct import Rows
from synthcheck.summaries.rows.equality import MIXER, value_hashes

MOST_AXES = 30
MOST_TRIED = 20
MOST_ROWS = 10_000
FEWEST_EXPECTED = 8
DETERMINED = 0.9


def grid_columns(sample: Rows, reference: Rows, n: int) -> set[int]:
    """Give the positions of a grid's two or three axes, and of the columns that one determines.

    The axes have about as many combinations as the table has rows, yet hardly any is repeated.
    """
    hashes = [value_hashes([Column(values)]) for values in sample.columns]
    rates = list(map(collision_rate, hashes))
    varied = sorted((p for p, rate in enumerate(rates) if 0 < rate < 0.6), key=rates.__getitem__)
    sets = (axes for size in (2, 3) for axes in combinations(varied[:MOST_AXES], size))
    fills = {axes: abs(math.log(n * math.prod(rates[p] for p in axes))) for axes in sets}
    likely = sorted((axes for axes in fills if fills[axes] < 1), key=lambda a: (len(a), fills[a]))
    rows = reference.slice(0, MOST_ROWS)
    for axes in likely[:MOST_TRIED]:
        chance = math.prod(rates[p] for p in axes)
        if chance * len(rows) ** 2 / 2 < FEWEST_EXPECTED:
            continue
        if collision_rate(value_hashes([Column(rows.columns[p]) for p in axes])) < chance / 4:
            return {
                place
                for axis in axes
                for place, cells in enumerate(hashes)
                if collision_rate(hashes[axis] * MIXER + cells) >= DETERMINED * rates[axis]
            }
    return set()
