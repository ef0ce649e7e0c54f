"""Whether the synthetic rows join two separate records of a training row."""

from collections.abc import Sequence

import numpy as np

from synthcheck.checks.privacy.attacks.base import Attack, names
from synthcheck.checks.privacy.attacks.risk import Attempt
from synthcheck.checks.privacy.attacks.study import Attribute, Search, Study
from synthcheck.checks.score import Cause, Undefined
from synthcheck.columns.coding import stretches
from synthcheck.columns.column import Array

CANDIDATES = 10
"""The outsider can follow up so many of the nearest synthetic rows."""
FOLDS = 4
MOST_GROUPS = 20


class Linkability(Attack):
    question = "Can two records of one person be matched?"
    cause = Cause(
        "Records of one person can be linked",
        "Do not release this: make the generator memorise less, so that it keeps no real row's "
        "values together.",
    )
    unchecked = "linkability"
    outcome = (
        "A synthetic row links {how} for {training} of the training rows, against {control} of the "
        "holdout rows."
    )

    def attempts(self, study: Study) -> Sequence[Attempt]:
        known = self.known
        parts = study.of(known), study.of(c for c in self.records if c not in known)
        if not parts[1]:
            parts = _halves(parts[0])
        if not parts[1]:
            raise Undefined("real", "There is only one column, so there is nothing to link.")
        targets = study.targets
        left, right = (Search(part, study.synthetic) for part in parts)
        (query, ours, weight), (other, theirs, other_weight) = (
            _nearest(search, targets) for search in (left, right)
        )
        # Pair each group that is nearest by one part with each that is nearest by the other.
        counts = np.bincount(other, minlength=len(targets))
        partners = stretches((counts.cumsum() - counts)[query], counts[query])
        wanted = ours.repeat(counts[query]) * len(right.sizes) + theirs[partners]
        offered = np.sort(left.groups * len(right.sizes) + right.groups)
        rows = offered.searchsorted(wanted, "right") - offered.searchsorted(wanted)
        chance = weight.repeat(counts[query]) * other_weight[partners]
        missed = np.ones(len(targets))
        np.multiply.at(missed, other[partners], (1 - chance) ** rows)
        first, second = (names([each.column for each in part]) for part in parts)
        return [Attempt(study, f"{first} to {second}", *study.split(1 - missed))]


def _halves(attributes: Sequence[Attribute]) -> tuple[list[Attribute], list[Attribute]]:
    """Deal the columns into two parts that tell about equally much."""
    parts: tuple[list[Attribute], list[Attribute]] = [], []
    for attribute in sorted(attributes, key=lambda each: -each.entropy):
        min(parts, key=lambda part: (sum(a.entropy for a in part), len(part))).append(attribute)
    return parts


def _nearest(search: Search, targets: Array) -> tuple[Array, Array, Array]:
    """Pair targets, in order, with near groups, and give the chance that a row is followed up.

    The nearest groups of each of a few folds stand in for the runners-up of one search.
    """
    found = []
    for fold in range(min(FOLDS, len(search.sizes))):
        for pairs in search.pairs(targets, slice(fold, None, FOLDS)):
            order = np.lexsort((pairs.reference, pairs.query))
            query, group = pairs.query[order], pairs.reference[order] * FOLDS + fold
            first = query.searchsorted(query)
            # The first of a target's tied groups carries the rows of all, as only some are kept.
            rows = np.bincount(first, search.sizes[group], len(query))
            kept = np.arange(len(query)) - first < MOST_GROUPS // FOLDS
            found.append([each[kept] for each in (query, pairs.distance[order], group, rows)])
    query, distance, group, rows = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((group, distance, query))
    query, distance, group, rows = (each[order] for each in (query, distance, group, rows))
    opens = np.r_[True, (query[1:] != query[:-1]) | (distance[1:] != distance[:-1])]
    tie, before = opens.cumsum() - 1, rows.cumsum() - rows
    nearer = before[opens][tie] - before[query.searchsorted(query)]
    chance = np.minimum(1, (CANDIDATES - nearer) / np.bincount(tie, rows)[tie])
    return query[chance > 0], group[chance > 0], chance[chance > 0]
