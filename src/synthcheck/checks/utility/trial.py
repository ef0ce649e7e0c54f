"""Models trained on real and on synthetic rows, and tested on the same real rows."""

from dataclasses import dataclass
from statistics import fmean

import numpy as np

from synthcheck.checks.base import Scope
from synthcheck.checks.significance import normal_margin
from synthcheck.checks.utility.encoder import Categories
from synthcheck.checks.utility.models import boosted_trees
from synthcheck.checks.utility.outcome import (
    FEWEST_IN_CLASS,
    FEWEST_ROWS,
    Outcome,
    OutcomeRows,
    outcome_of,
)
from synthcheck.columns.column import Array
from synthcheck.dataset.database import MatchedColumn
from synthcheck.summaries.base import shared
from synthcheck.summaries.blas import one_blas_thread
from synthcheck.wording import counted

FOLDS = 5
MOST_ROWS = 50_000
"""Of one model's training rows, divided by its classes, since each class needs its own trees."""
IMPORTANCE_ROWS = 600
SHUFFLES_AT_ONCE = 16
SMALL_TABLE = 500
"""With fewer rows on a side, trees alone predict a number too erratically to be compared."""
RIDGES = np.geomspace(1, 1e4, 13)
TREND_LEVELS = 10


class Trend:
    """A ridge regression, with the penalty that best predicts each row when it is left out."""

    def __init__(self, outcome: Outcome, rows: OutcomeRows) -> None:
        self.levels = np.array([isinstance(part, Categories) for part in outcome.encoder.parts])
        numbers = np.nan_to_num(rows.x[:, ~self.levels])
        self.range = numbers.min(axis=0), numbers.max(axis=0)
        x = self._terms(rows.x)
        self.centre, self.mean = x.mean(axis=0), rows.y.mean()
        y = rows.y - self.mean
        with one_blas_thread():
            u, s, vt = np.linalg.svd(x - self.centre, full_matrices=False)
            kept = s**2 / (s**2 + RIDGES[:, None])
            errors = (y - kept * (y @ u) @ u.T) / (1 - 1 / len(y) - kept @ u.T**2)
            ridge = RIDGES[(errors**2).sum(axis=1).argmin()]
            self.slopes = s / (s**2 + ridge) * (y @ u) @ vt

    def _terms(self, x: Array) -> Array:
        """Keep numbers in the range that was seen, and mark the commonest levels."""
        marks = (x[:, self.levels] == level for level in range(TREND_LEVELS))
        return np.hstack([np.nan_to_num(x[:, ~self.levels]).clip(*self.range), *marks])

    def predict(self, x: Array) -> Array:
        """Give a number for each row."""
        return np.asarray(self.mean + ((self._terms(x) - self.centre) * self.slopes).sum(axis=1))


class Model:
    """Boosted trees that give a column for each class, or one column for a number.

    For a number in a small table, shallow trees learn only what a `Trend` leaves.
    """

    def __init__(self, outcome: Outcome, rows: OutcomeRows) -> None:
        self.width = len(outcome.classes)
        self.varies = len(np.unique(rows.y)) > 1
        self.trend: Trend | None = None
        if self.varies:
            leaf = int(np.clip(len(rows) // 20, 3, 20))
            settings = {"l2_regularization": 3.0, "min_samples_leaf": leaf, "max_leaf_nodes": 16}
            y = rows.y
            if not self.width and min(len(outcome.real), len(outcome.synthetic)) < SMALL_TABLE:
                self.trend = Trend(outcome, rows)
                y = y - self.trend.predict(rows.x)
                settings |= {"max_leaf_nodes": 4, "learning_rate": 0.05}
            self.trees = boosted_trees(outcome.encoder, bool(self.width), **settings)
            self.trees.fit(np.where(np.isnan(rows.x).all(axis=0), 0, rows.x), y)

    def predict(self, x: Array) -> Array:
        """Give probabilities or numbers. A model that saw one outcome gives zeros."""
        found = np.zeros((len(x), self.width or 1))
        if self.varies and len(x) and self.width:
            found[:, self.trees.classes_.astype(int)] = self.trees.predict_proba(x)
        elif self.varies and len(x):
            found[:, 0] = self.trees.predict(x) + (self.trend.predict(x) if self.trend else 0)
        return found

    def importance(self, rows: OutcomeRows) -> Array:
        """Give, for each feature, how much shuffling it adds to the squared error on some rows."""
        truth = rows.y[:, None] == np.arange(self.width) if self.width else rows.y[:, None]
        other = rows.x[np.random.default_rng(0).permutation(len(rows))]
        places = np.arange(rows.x.shape[1])
        errors: list[float] = []
        for start in range(-1, len(places), SHUFFLES_AT_ONCE):  # Place -1 shuffles nothing.
            some = range(start, min(start + SHUFFLES_AT_ONCE, len(places)))
            x = np.vstack([np.where(places == at, other, rows.x) for at in some])
            found = self.predict(x).reshape(len(some), *truth.shape)
            errors.extend(((found - truth) ** 2).sum(axis=(1, 2)))
        return np.array(errors[1:]) - errors[0]


@dataclass(frozen=True, eq=False)
class Gain:
    """How far predictions beat guessing: R2, or AUC less 0.5.

    Attributes:
        influence: What each unit adds to the value's error.
        luck: The variance that guessing has on so many rows, where that is known.
    """

    value: float
    influence: Array
    luck: float = 0.0

    @property
    def variance(self) -> float:
        """The variance that comes from the choice of test rows."""
        return max(float(self.influence @ self.influence), self.luck)

    def __sub__(self, other: Gain) -> Gain:
        return Gain(self.value - other.value, self.influence - other.influence)


def gain(rows: OutcomeRows, predicted: Array) -> Gain | None:
    """Score predictions; None if the rows are too few or too alike. AUC is a mean over classes."""
    from scipy.stats import rankdata

    if len(rows) < FEWEST_ROWS // 3:
        return None
    if np.count_nonzero(rows.y != np.median(rows.y)) < FEWEST_IN_CLASS:
        return None
    if predicted.shape[1] == 1:
        spread, errors = (rows.y - rows.y.mean()) ** 2, (rows.y - predicted[:, 0]) ** 2
        lost = errors.sum() / spread.sum()
        influence = (lost * spread - errors) / spread.sum()
        return Gain(float(1 - lost), np.bincount(rows.units, influence))
    found = []
    for number, scores in enumerate(predicted.T[:1] if predicted.shape[1] == 2 else predicted.T):
        inside = rows.y == number
        n, m = int(inside.sum()), int((~inside).sum())
        if min(n, m) >= FEWEST_IN_CLASS:
            # As in DeLong's method: the share of the other side that each row is ranked above.
            ranks, influence = rankdata(scores), np.empty(len(rows))
            wins = (ranks[inside] - rankdata(scores[inside])) / m
            losses = (ranks[~inside] - rankdata(scores[~inside])) / n
            influence[inside] = (wins - wins.mean()) / n
            influence[~inside] = (losses.mean() - losses) / m
            found.append((wins.mean() - 0.5, influence, (1 / n + 1 / m) / 12))
    if not found:
        return None
    value, influence, luck = (np.mean(each, axis=0) for each in zip(*found, strict=True))
    return Gain(float(value), np.bincount(rows.units, influence), float(luck) / len(found))


@dataclass(frozen=True)
class Contest:
    """The gains of both models, and the variance that training adds to the gap between them."""

    real: Gain
    synthetic: Gain
    training: float

    @property
    def gap(self) -> float:
        """How much lower the synthetic model scores."""
        return self.real.value - self.synthetic.value

    @property
    def left(self) -> float:
        """The share of the real model's gain that the synthetic one has."""
        return min(max(self.synthetic.value / self.real.value, 0), 1) if self.real.value > 0 else 1

    def margin(self, alpha: float) -> float:
        """Give the gap that chance alone reaches."""
        return normal_margin((self.real - self.synthetic).variance + self.training, alpha)

    def is_predictable(self, alpha: float) -> bool:
        """Tell whether the real model clearly beats guessing."""
        return self.real.value > normal_margin(self.real.variance + self.training / 2, 2 * alpha)


class Trial:
    """Cross-fitted predictions: each fold of the test rows has a pair of models of its own.

    Attributes:
        test: The holdout, or without a usable one the real rows.
        real, synthetic: The predictions for those rows.
        own: The synthetic models' gain on synthetic rows that they did not see.
        importance: Of each feature to the real and the synthetic models. The real ones add to 1.
        rivals: For each fold, some test rows and the predictions of two models that were trained
            on separate halves of the real rows. They differ by the noise of training alone.
    """

    def __init__(self, outcome: Outcome) -> None:
        self.outcome, holdout = outcome, outcome.holdout
        width = len(outcome.classes) or 1
        usable = (
            holdout
            and len(holdout) >= FEWEST_ROWS
            and gain(holdout, np.eye(width)[[0] * len(holdout)])
        )
        self.test = holdout if holdout and usable else outcome.real
        self.measure, self.guess = ("AUC", 0.5) if outcome.classes else ("R2", 0.0)
        self.real, self.synthetic = np.zeros((2, len(self.test), width))
        self.rivals: list[tuple[Array, Array, Array]] = []
        self.sizes: list[int] = []
        self.importance = np.zeros((2, len(outcome.inputs)))
        own = np.zeros((len(outcome.synthetic), width))
        for fold in range(FOLDS):
            unseen = outcome.synthetic.units % FOLDS == fold
            own[unseen] = self._run(fold).predict(outcome.synthetic.x[unseen])
        self.own = gain(outcome.synthetic, own)
        self.importance = self.importance.clip(0) / (self.importance[0].clip(0).sum() or 1)

    def _run(self, fold: int) -> Model:
        """Train on equal numbers of rows outside a fold, and give the synthetic model."""
        outcome, tested = self.outcome, self.test.units % FOLDS == fold
        sides = [side[side.units % FOLDS != fold] for side in (outcome.real, outcome.synthetic)]
        size = min(*map(len, sides), MOST_ROWS // max(len(outcome.classes), 2))
        real, synthetic = (np.roll(np.arange(len(s)), fold * len(s) // FOLDS)[:size] for s in sides)
        training = sides[0][real]
        models = Model(outcome, training), Model(outcome, sides[1][synthetic])
        self.real[tested], self.synthetic[tested] = (m.predict(self.test.x[tested]) for m in models)
        self.sizes.append(size)
        self.importance += [m.importance(self.test[tested][:IMPORTANCE_ROWS]) for m in models]
        units = np.unique(training.units)
        half = np.isin(training.units, np.random.default_rng(fold).permutation(units)[::2])
        # Any test row outside the training rows will do, and more of them measure it better.
        free = np.full(len(self.test), True)
        if self.test is outcome.real:
            free = ~np.isin(self.test.units, units)
        first, second = (
            Model(outcome, training[h]).predict(self.test.x[free]) for h in (half, ~half)
        )
        self.rivals.append((np.flatnonzero(free), first, second))
        return models[1]

    def contest(self, among: Array | None = None) -> Contest | None:
        """Compare the models on the marked test rows, or on all. None if those are too few."""
        among = np.full(len(self.test), True) if among is None else among
        real, synthetic = (gain(self.test[among], p[among]) for p in (self.real, self.synthetic))
        excess = []
        for rows, *predictions in self.rivals:
            first, second = (
                gain(self.test[rows[among[rows]]], p[among[rows]]) for p in predictions
            )
            if first and second:
                excess.append((first - second).value ** 2 - (first - second).variance)
        if real is None or synthetic is None:
            return None
        # Where the rivals cannot be scored, training is taken to be as noisy as testing.
        training = max(fmean(excess), 0) if len(excess) > FOLDS // 2 else 2 * real.variance
        return Contest(real, synthetic, training)

    def method(self, models: str = "Models") -> str:
        """Say which rows were used, and what that may hide."""
        return f"{self.rows_used(models)} {self.caveat()}".rstrip()

    def rows_used(self, models: str = "Models") -> str:
        """Say how many rows the models were trained and tested on."""
        samples, held_out = self.outcome.samples, self.test is not self.outcome.real
        total = (samples.holdout if held_out and samples.holdout else samples.real).total
        rows = counted(len(self.test), "holdout row" if held_out else "real row")
        rows += f" of {total:,}" * (len(self.test) < total)
        size = counted(round(fmean(self.sizes)), "row")
        text = f"{models} were trained on samples of about {size} a side, and tested on {rows}"
        return f"{text}." if held_out else f"{text} in {FOLDS} folds."

    def caveat(self) -> str:
        """Warn if the test rows are not held out."""
        if self.test is not self.outcome.real:
            return ""
        remedy = (
            "The holdout has too few outcomes"
            if self.outcome.samples.holdout
            else "Pass --holdout to avoid that"
        )
        return f"The generator has presumably seen those rows, which can flatter it. {remedy}."


@shared
async def trial_of(scope: Scope, target: MatchedColumn) -> Trial:
    """Train and test the models for a target, once."""
    return Trial(await outcome_of(scope, target))


def accuracy_marks(measure: str) -> dict[float, str]:
    """Give the ends of the scale of a model's accuracy, for a plot."""
    return {0.5 if "AUC" in measure else 0.0: "guessing", 1.0: "always right"}
