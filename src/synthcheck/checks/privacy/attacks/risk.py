"""From an attack's successes on training and control rows to a risk, and whom it falls on."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from synthcheck.checks.privacy.attacks.study import Attribute, Study
from synthcheck.checks.redaction import may_show
from synthcheck.checks.significance import log_likelihood_ratio
from synthcheck.columns import tagged
from synthcheck.columns.column import Array
from synthcheck.wording import quote

FEWEST_OWNERS = 30
"""With fewer parents than this, they are kinds of row, such as airlines, and not people."""
SMALLEST_KIND = 20
KINDS_SHOWN = 3
PARTS = 5


def critical(intervals: int) -> float:
    """Give the normal quantile at which so many intervals all hold with a chance of 95%."""
    return NormalDist().inv_cdf(1 - 0.025 / intervals)


@dataclass(frozen=True)
class Risk:
    """Success rates, and the share of the control's failures that training turns to successes."""

    training: float
    control: float
    low: float
    high: float

    @property
    def value(self) -> float:
        """The excess risk, from 0 to 1."""
        gain = self.training - self.control
        return gain / (1 - self.control) if gain > 1e-12 else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """The bounds, from 0 to 1 and around the value."""
        return min(max(self.low, 0.0), self.value), max(min(self.high, 1.0), self.value)

    @classmethod
    def of(cls, training: float, n: float, control: float, h: float, z: float) -> Risk:
        """Bound the ratio of the failure rates, each with a success and a failure added."""
        ours, theirs = ((1 - training) * n + 1) / (n + 2), ((1 - control) * h + 1) / (h + 2)
        spread = z * math.sqrt((1 / ours - 1) / (n + 2) + (1 / theirs - 1) / (h + 2))
        low, high = (1 - ours / theirs * math.exp(side) for side in (spread, -spread))
        return cls(training, control, low, high)


class Attempt:
    """One way to attack, and its success, from 0 to 1, on the first training and holdout rows.

    Attributes:
        how: What was tried, for a sentence.
        dependence: So many rows say as much as one independent row would.
    """

    def __init__(self, study: Study, how: str, training: Array, control: Array) -> None:
        self.study, self.how, self.training, self.control = study, how, training, control
        self.dependence = max([1.0, *map(self._design_effect, self._groupings())])
        self.n, self.h = len(training) / self.dependence, len(control) / self.dependence

    @property
    def rows(self) -> Array:
        """The places in the study of the rows that were tried."""
        return self.study.first(len(self.training), len(self.control))

    def _groupings(self) -> Iterator[Array]:
        """Give each way to number the rows tried by whose they are. The number 0 is nobody's."""
        if self.study.entities is not None:
            yield self.study.entities[self.rows] + 1
        for owner in self.study.owners:
            if len(np.unique(codes := owner.codes[self.rows])) >= FEWEST_OWNERS:
                yield codes

    def _design_effect(self, codes: Array) -> float:
        sides = self.training, self.control
        residuals = np.concatenate([(side - side.mean()) / len(side) for side in sides])
        if not residuals.any():
            return 1.0
        # Each side may number its entities from 1, so an equal key does not join the two.
        totals = np.bincount(2 * codes + (self.rows >= self.study.n), residuals * (codes > 0))
        return float(
            ((totals**2).sum() + (residuals[codes == 0] ** 2).sum()) / (residuals**2).sum()
        )

    def risk(self, z: float) -> Risk:
        """Give the risk, with an interval of z standard errors."""
        return Risk.of(float(self.training.mean()), self.n, float(self.control.mean()), self.h, z)

    def beyond_chance(self, alpha: float, training: float | None = None) -> bool:
        """Test the success on training rows, or a supposed one, by Chernoff's bound."""
        ours = float(self.training.mean()) if training is None else training
        theirs, n, h = float(self.control.mean()), math.ceil(self.n), math.ceil(self.h)
        evidence = log_likelihood_ratio(np.array(ours * n), np.array(theirs * h), n, h)
        return ours > theirs and bool(evidence > -math.log(alpha))

    def most_exposed(self, attributes: Sequence[Attribute]) -> list[str]:
        """Name the kinds of row whose risk is above the whole table's even at its lower bound."""
        n = len(self.training)
        overall = Attempt.risk(self, 0.0).value  # By row, whatever a subclass counts by.
        kinds = [(a, *kind) for a in attributes for kind in self._kinds(a)]
        best: dict[Attribute, tuple[float, str]] = {}
        for attribute, name, among in kinds:
            ours, theirs = self.training[among[:n]], self.control[among[n:]]
            if len(theirs):
                sizes = len(ours) / self.dependence, len(theirs) / self.dependence
                z = critical(len(kinds))
                risk = Risk.of(float(ours.mean()), sizes[0], float(theirs.mean()), sizes[1], z)
                if min(risk.low, risk.value) > overall:
                    entry = risk.low, name
                    best[attribute] = max(best.get(attribute, entry), entry)
        return [name for _, name in sorted(best.values(), reverse=True)[:KINDS_SHOWN]]

    def _kinds(self, attribute: Attribute) -> Iterator[tuple[str, Array]]:
        """Give the common categories, or the low and the high part of a number, with their rows."""
        n, name = len(self.training), quote(attribute.name)
        codes = attribute.binned(PARTS)[self.rows]
        counts = np.bincount(codes[:n])
        for code in np.flatnonzero(counts >= max(SMALLEST_KIND, n / 200)).tolist():
            among = codes == code
            owners = (owner.codes[:n][among[:n]] for owner in self.study.owners)
            if not may_show(min([int(counts[code]), *(len(np.unique(keys)) for keys in owners)])):
                continue
            if not code:
                yield f"{name} is missing", among
            elif not attribute.column.spec.continuous:
                (value,) = tagged.python_values(attribute.levels[code : code + 1])
                yield f"{name} is {quote(value)}", among
            elif attribute.extent is not None and code in (1, PARTS):
                yield f"{name} is {'low' if code == 1 else 'high'}", among
