"""Whether what is unique in the synthetic rows picks out single training rows."""

import math
import random
from collections.abc import Iterator, Sequence

import numpy as np

from synthcheck.checks.privacy.attacks.base import Attack, names
from synthcheck.checks.privacy.attacks.risk import Attempt, Risk
from synthcheck.checks.privacy.attacks.study import Attribute, Study, combine
from synthcheck.checks.score import Cause
from synthcheck.columns.column import Array

SUBSETS = 12
SIZES = (2, 3, 4, 5, 6, 8)
BINS = 20


REUSED_VALUES = Cause(
    "Values that only one real row has are reused",
    "Smooth or round the column that is named: each such value shows that its owner was in the "
    "data, even if no row was copied.",
)


class Predicates(Attempt):
    """The values of some columns that one synthetic row has, each as a description of a person.

    A real row counts as a success if no other training or holdout row fits its predicate. Without
    a leak, such a row is as likely to be any one of them, whatever the sizes of the two sides.
    Where rows belong to entities, the rows of one that fit the same predicate count as one.
    """

    def __init__(self, study: Study, how: str, codes: Array) -> None:
        first, size = np.full(len(codes), study.entities is None), codes.max() + 1
        if study.entities is not None:
            first[np.unique(study.entities * size + codes, return_index=True)[1]] = True
        parts = slice(study.n), slice(study.n, study.n + study.h), slice(study.n + study.h, None)
        a, b, synthetic = (np.bincount(codes[p][first[p]], minlength=size) for p in parts)
        unique = synthetic == 1
        alone = (unique & (a + b == 1))[codes] & first
        super().__init__(study, how, alone[parts[0]], alone[parts[1]])
        self.count, self.hits = int(unique.sum()), int((unique & (a == 1)).sum())

    def risk(self, z: float) -> Risk:
        if not self.count:
            return Risk(0.0, 0.0, 0.0, 0.0)
        ratio, misses = self.study.n / self.study.h, self.count - self.hits
        ours, theirs = int(self.training.sum()), int(self.control.sum())
        excess = ours - theirs * ratio
        variance = max(ours + (theirs + 1) * ratio**2, (ours + theirs) * ratio)
        reach, slack = (z * math.sqrt(self.dependence * v) for v in (variance, misses + 1))
        low, high = max(excess - reach, 0), max(excess + reach, 0)
        return Risk(
            self.hits / self.count,
            min(max((self.hits - excess) / self.count, 0.0), 1.0),
            low / (low + misses + slack),
            high / (high + max(misses - slack, 0)) if high else 0.0,
        )


class SinglingOut(Attack):
    question = "Can one real person be picked out?"
    cause = Cause(
        "Real people can be singled out",
        "Do not release this: keep the generator from reusing rare real values and combinations, "
        "such as by smoothing or rounding those columns.",
    )
    unchecked = "singling out"
    outcome = (
        "Of the {how} that only one synthetic {one} has, {training} fit exactly one training "
        "{one}, against {control} for fresh real rows, going by the holdout."
    )

    def cause_of(self, attempt: Attempt) -> Cause:
        return REUSED_VALUES if attempt.how.startswith("values") else self.cause

    def attempts(self, study: Study) -> Sequence[Attempt]:
        tried = []
        for subset, binned in _families(study.of(self.known)):
            codes = combine(each.binned(BINS) if binned else each.codes for each in subset)
            noun = (
                "values" if len(subset) == 1 else "rough combinations" if binned else "combinations"
            )
            how = f"{noun} of {names([each.column for each in subset])}"
            family = Predicates(study, how, codes)
            if family.count:
                tried.append(family)
        return tried or [family]


def _families(known: Sequence[Attribute]) -> Iterator[tuple[Sequence[Attribute], bool]]:
    """Give each column, all of them, and seeded subsets, and whether their numbers are binned."""
    generator, width = random.Random(0), len(known)
    families: list[tuple[tuple[int, ...], bool]] = [((place,), False) for place in range(width)]
    for number in range(SUBSETS):
        shuffled = sorted(range(width), key=lambda _: generator.random())
        families.append((tuple(sorted(shuffled[: SIZES[number // 2]])), bool(number % 2)))
    families += [(tuple(range(width)), binned) for binned in (False, True)]
    distinct = dict.fromkeys(
        (places, binned and len(places) > 1 and any(known[p].extent is not None for p in places))
        for places, binned in families
    )
    return (([known[place] for place in places], binned) for places, binned in distinct)
