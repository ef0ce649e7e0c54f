"""A greedy search, on samples, for sets of columns whose real values recur together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from synthcheck.columns.coding import run_bounds
from synthcheck.columns.column import Array, Column, finite_floats
from synthcheck.columns.table import Fields
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.neighbours.blocks import HASHES, Block, BlockKey, collision_rate
from synthcheck.summaries.rows.chosen import ANY_ROWS, Choice, ChosenRows, Ranked
from synthcheck.summaries.rows.distinct import Rows
from synthcheck.summaries.rows.equality import MIXER, scrambled
from synthcheck.summaries.rows.matches import REAL, SYNTHETIC

SAMPLE_ROWS = 2000
MOST_ANCHORS = 16
LEAST_SIGNAL = 4
MOST_CHANCE = 0.2
"""A set identifies a row if no more than this share of fresh rows would match by chance."""
TOGETHER = 0.9
"""A further column belongs to a set if this share of the matching pairs agree on it."""


@dataclass(frozen=True)
class RecurringColumns:
    """Columns, by position, that recur in a sample: a `core` that is enough, and all `places`.

    `chance` is the share of rows that would match if each column were resampled on its own.
    """

    signal: float
    core: tuple[int, ...]
    places: tuple[int, ...]
    chance: float = 0.0


async def propose(
    sides: tuple[Fields, ...], continuous: list[bool], n: int, key: Fields = ()
) -> list[RecurringColumns]:
    """Search from each varied column, among the rows that have some of its values.

    With the `key` of the real rows' entities, two rows of one entity are no match by chance.
    """
    sample = await ChosenRows(sides[REAL], SAMPLE_ROWS, key=key)
    hashes, owners = sample.cell_hashes, sample.first_owners if key else None
    rates = [collision_rate(line, owners) for line in hashes]
    anchors = sorted(range(len(rates)), key=rates.__getitem__)[:MOST_ANCHORS]
    anchors = anchors[:2] + [place for place in anchors[2:] if rates[place] < 0.2]
    blocks = [
        _block(sample, anchor, n) if n > SAMPLE_ROWS and len(sample) == SAMPLE_ROWS else ANY_ROWS
        for anchor in anchors
    ]

    async def search(anchor: int, block: Choice) -> RecurringColumns | None:
        real, synthetic = await both(
            ChosenRows(sides[REAL], SAMPLE_ROWS, block, key),
            ChosenRows(sides[SYNTHETIC], SAMPLE_ROWS, block),
        )
        if (found := _grow(anchor, real, synthetic, rates)) is None:
            return None
        return replace(found, chance=n * math.prod(rates[p] + 1 / n for p in found.places))

    def follows(place: int, other: int) -> bool:
        """Tell that one column adds nothing to a finer one, as a region to a shop."""
        finer = (rates[other], other) < (rates[place], place) and rates[other] > 0
        joint = hashes[other] * MIXER + hashes[place]
        return finer and collision_rate(joint, owners) > TOGETHER * rates[other]

    def is_sparse(core: Sequence[int]) -> bool:
        """Tell that the combinations are not a full grid, such as every shop on every day."""
        chances = (
            max(rates[p], _step(sample.columns[p])) if continuous[p] else rates[p] + 1 / n
            for p in core
            if not any(follows(p, other) for other in core)
        )
        return n * varying(core) * math.prod(chances) <= MOST_CHANCE

    def varying(core: Sequence[int]) -> float:
        """Give the share of rows that are left if an entity's equal ones count once."""
        if owners is None:
            return 1.0
        lines = np.vstack([hashes[list(core)], owners.astype(np.uint64)])
        return float(np.unique(lines, axis=1).shape[1] / len(owners))

    found = await gather(map(search, anchors, blocks, strict=True))
    rising = sorted(filter(None, found), key=lambda proposal: proposal.signal)
    kept = {p.places: p for p in rising if 1 < len(p.places) < len(rates) and is_sparse(p.core)}
    return sorted(kept.values(), key=lambda proposal: -proposal.signal)


def _step(values: pl.Series) -> float:
    """Give the least step between two values, as a share of their range."""
    levels = np.unique(finite_floats(values))
    levels = levels[~np.isnan(levels)] / 2
    return float(np.diff(levels).min() / (levels[-1] - levels[0])) if len(levels) > 1 else 1.0


def _block(sample: Rows, anchor: int, n: int) -> Block:
    key = BlockKey({anchor: None})
    hashes = np.sort(key.hashes([Column(sample.columns[anchor])]))
    even = HASHES * SAMPLE_ROWS // n
    return Block(
        (key,), 0, max(int(hashes[0]), min(even, int(hashes[len(hashes) * SAMPLE_ROWS // n])))
    )


def _grow(
    anchor: int, real: Ranked, synthetic: Ranked, rates: Sequence[float]
) -> RecurringColumns | None:
    """Add columns to one for as long as that lifts the excess of matching pairs above its noise."""
    novel = ~np.isin(synthetic.hashes, real.hashes)
    if len(real) < 2 or not novel.any():
        return None
    cells = np.hstack([real.cell_hashes, synthetic.cell_hashes[:, novel]])
    is_synthetic = np.arange(cells.shape[1]) >= len(real)
    scale = int(novel.sum()) / (len(real) - 1)
    core, key = [anchor], cells[anchor]
    owners = None if real.owners is None else real.first_owners.astype(np.uint64)
    (signal,), (pairs,) = _signals(key[None], is_synthetic, scale, owners)
    while pairs:
        kept = _may_match(key, is_synthetic)
        owners = None if owners is None else owners[kept[~is_synthetic]]
        cells, key, is_synthetic = cells[:, kept], key[kept], is_synthetic[kept]
        keys = key * MIXER + cells
        signals, crossed = _signals(keys, is_synthetic, scale, owners)
        # Where matches are mostly copies already, a column that loses many of them is not copied.
        signals[(crossed < pairs / 2) & (signal**2 > pairs)] = -np.inf
        best = int(signals.argmax())
        if signals[best] <= signal:
            if signal < LEAST_SIGNAL:
                return None
            together = (crossed >= TOGETHER * pairs) & (np.array(rates) < TOGETHER - 0.1)
            return RecurringColumns(
                float(signal),
                tuple(core),
                tuple(sorted({*core, *np.flatnonzero(together).tolist()})),
            )
        core.append(best)
        key, signal, pairs = keys[best], signals[best], crossed[best]
    return None


def _may_match(key: Array, is_synthetic: Array) -> Array:
    """Mark the rows in groups of two or more with the same key, of which one is real."""
    _, group, sizes = np.unique(key, return_inverse=True, return_counts=True)
    return np.asarray((sizes > 1)[group] & (np.bincount(group, ~is_synthetic) > 0)[group])


def _signals(
    keys: Array, is_synthetic: Array, scale: float, owners: Array | None
) -> tuple[Array, Array]:
    """For each line of keys, count the matching (real, synthetic) pairs, and give their z-score.

    `scale` turns the matches among real rows into the number that fresh rows would have.
    """
    crossed, twins = _pairs(keys, is_synthetic)
    if owners is not None:
        real = ~is_synthetic
        twins -= _pairs(keys[:, real] * MIXER + scrambled(owners), is_synthetic[real])[1]
    usual = scale * twins
    return (crossed - usual) / np.sqrt(usual * (1 + 2 * scale) + 1), crossed


def _pairs(keys: Array, is_synthetic: Array) -> tuple[Array, Array]:
    """For each line of keys, count the equal (real, synthetic) pairs and (real, real) pairs."""
    one = np.uint64(1)
    tagged = np.sort((keys * MIXER) & ~one | is_synthetic, axis=1).ravel()
    opens = run_bounds(tagged >> one)[:-1]
    opens[:: keys.shape[1]] = True
    starts = np.flatnonzero(opens)
    theirs = np.add.reduceat((tagged & one).astype(np.int64), starts)
    ours, line = np.diff(starts, append=len(tagged)) - theirs, starts // keys.shape[1]
    return np.bincount(line, ours * theirs), np.bincount(line, ours * (ours - 1))
