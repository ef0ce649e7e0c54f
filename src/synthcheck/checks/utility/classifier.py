"""A cross-validated classifier of real against synthetic rows, with the error of its AUC."""

import math
from typing import Any

import numpy as np
import polars as pl

from synthcheck.checks.utility.encoder import Encoder
from synthcheck.checks.utility.models import boosted_trees
from synthcheck.checks.utility.samples import Samples
from synthcheck.columns.column import Array, Column
from synthcheck.summaries.rows.equality import value_hashes

LARGEST_GROUP = 0.1
"""Equal rows do not tie entities into a group that would hold more than this share of all rows."""
ROWS_TO_EXPLAIN = 2000
BLOCKS, MOST_COLUMNS = 24, 4


class Classifier:
    """Two models, each trained on one half of the rows and tested on the other.

    Attributes:
        auc: The chance that a synthetic row is rated as more synthetic than a real one.
        error: Its standard error, in which rows that are equal or of one unit count as one.
    """

    def __init__(self, samples: Samples, most: int) -> None:
        """Fit to at most so many rows of each side."""
        real, synthetic = samples.real, samples.synthetic
        pairs = zip(real.columns, synthetic.columns, strict=True)
        columns = [pl.concat([first.head(most), second.head(most)]) for first, second in pairs]
        units = np.r_[real.units[:most], synthetic.units[:most] + len(real)]
        labels = units >= len(real)
        parents = [
            values
            for values, feature in zip(columns, samples.features, strict=True)
            if feature.column and feature.name != str(feature.column.name)
        ]
        # A parent that both sides have is a copy too, even if its children differ.
        tied = _tied(units, _numbered(parents)) if parents else None
        groups = _groups(units if tied is None else tied, _numbered(columns))
        folds = _folds(groups, labels)
        encoder = Encoder(columns, [feature.continuous for feature in samples.features])
        matrix = encoder.for_trees(columns)
        self.auc, self.error = 0.5, math.inf
        self._tests: list[tuple[Any, Array, Array]] = []
        if len(np.unique(2 * folds + labels)) < 4:  # A side is all one group.
            return
        # Small tables get small models, which is quicker and no worse.
        leaves = int(np.clip(len(labels) // 500, 4, 24))
        settings = {"max_leaf_nodes": leaves, "max_iter": 10 + leaves, "learning_rate": 0.3}
        aucs, influence = [], np.zeros(len(labels))
        for test in (folds == 0, folds == 1):
            train = matrix[~test]
            train[:, np.isnan(train).all(axis=0)] = 0  # A model cannot bin a column without values.
            model = boosted_trees(encoder, True, **settings)
            model.fit(train, labels[~test])
            auc, influence[test] = _auc(model.decision_function(matrix[test]), labels[test])
            aucs.append(auc)
            self._tests.append((model, matrix[test], labels[test]))
        self.auc = sum(aucs) / 2
        # The halves train each other's model, so their errors may agree: averaging gains nothing.
        variance = max(np.square(np.bincount(ids, influence)).sum() for ids in (groups, units)) / 2
        self.error = math.sqrt(variance)

    def telling_columns(self) -> list[int]:
        """Give the columns whose shuffling lowers the AUC most. Many are first tried in blocks."""
        model, matrix, labels = self._tests[0]
        random = np.random.default_rng(0)
        rows = random.permutation(len(labels))[:ROWS_TO_EXPLAIN]
        matrix, labels, others = matrix[rows], labels[rows], random.permutation(len(rows))

        def auc_without(block: Array) -> float:
            shuffled = matrix.copy()
            shuffled[:, block] = matrix[:, block][others]
            return _auc(model.decision_function(shuffled), labels)[0]

        left = np.arange(matrix.shape[1])
        whole = auc_without(left[:0])
        while True:
            blocks = np.array_split(left, min(len(left), BLOCKS))
            losses = whole - np.array(list(map(auc_without, blocks)))
            best = np.argsort(-losses, kind="stable")[:MOST_COLUMNS]
            kept = [blocks[at] for at in best if losses[at] >= max(losses.max() / 4, 1e-9)]
            if len(left) <= BLOCKS or not kept:
                return [int(block[0]) for block in kept]
            left = np.concatenate(kept)


def _numbered(columns: list[pl.Series]) -> Array:
    """Give equal rows the same number, whatever their dtypes."""
    hashes = value_hashes([Column(values) for values in columns])
    return np.unique(hashes, return_inverse=True)[1]


def _tied(units: Array, equal: Array) -> Array | None:
    """Merge the units that have equal rows; None if that would make a group too large."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    start = units.max() + 1
    size = start + equal.max() + 1
    ties = coo_array((np.ones(len(units)), (units, start + equal)), shape=(size, size))
    groups: Array = connected_components(ties, directed=False)[1][units]
    return groups if np.bincount(groups).max() <= LARGEST_GROUP * len(groups) else None


def _groups(units: Array, equal: Array) -> Array:
    """Number the sets of rows that must share a fold: those tied by their unit or by equal values.

    Where common rows tie most entities together, each entity goes by its rarest row alone.
    """
    if (groups := _tied(units, equal)) is not None:
        return groups
    rarest = np.full(units.max() + 1, np.iinfo(np.int64).max)
    np.minimum.at(rarest, units, np.bincount(equal)[equal] * len(equal) + equal)
    return np.asarray(rarest[units] % len(equal))


def _folds(groups: Array, labels: Array) -> Array:
    """Deal the groups to two folds in turn: the real ones by size, then the purely synthetic."""
    sizes = np.bincount(groups)
    purely_synthetic = np.bincount(groups, labels) == sizes
    order = np.lexsort((np.random.default_rng(0).random(len(sizes)), sizes, purely_synthetic))
    return np.asarray(order.argsort()[groups] % 2)


def _auc(ratings: Array, labels: Array) -> tuple[float, Array]:
    """Give the AUC, and each row's part in its error (DeLong's method)."""
    beaten = np.zeros(len(labels))
    for side in (labels, ~labels):
        others = np.sort(ratings[~side])
        below = others.searchsorted(ratings[side]) + others.searchsorted(ratings[side], "right")
        beaten[side] = below / (2 * max(len(others), 1))
    synthetic = max(int(labels.sum()), 1)
    auc = float(beaten[labels].sum() / synthetic)
    real = max(len(labels) - synthetic, 1)
    return auc, np.where(labels, (beaten - auc) / synthetic, (1 - beaten - auc) / real)
