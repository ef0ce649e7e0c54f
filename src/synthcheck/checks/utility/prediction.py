"""Does a model that is trained on the synthetic rows predict real outcomes as well?"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Self

import numpy as np

from synthcheck.checks.base import Scope
from synthcheck.checks.score import Cause, Context, Score, Undefined, judged
from synthcheck.checks.significance import normal_margin
from synthcheck.checks.utility.outcome import NamedColumnCheck
from synthcheck.checks.utility.trial import Contest, Trial, accuracy_marks, trial_of
from synthcheck.columns.column import Array
from synthcheck.results import Check, Status
from synthcheck.results.plots import Plot, Row
from synthcheck.wording import listed, percent, quote

MATERIAL_LOSS = 0.05
"""A gap matters from this share of the real model's gain over guessing."""
SMALLEST_GAP = 0.01
NOTABLE_GAIN = 0.05
"""A gain of this size would be worth keeping, if there were rows enough to establish it."""
LEADING_SHARE = 0.1
"""A feature with so much of a model's importance is one that matters to it."""
FEATURES_DRAWN = 6


class Prediction(NamedColumnCheck):
    """Train on synthetic rows, test on real ones. The score is the share of the gain left."""

    question = "Does a model learn as much from it?"
    least_change = 0.1
    cause = Cause(
        "Models learn less from it",
        "Train the generator longer or condition it on the target, so that the target keeps its "
        "links to the other columns.",
    )
    unchecked = "prediction"

    @classmethod
    async def plan(cls, scope: Scope) -> Sequence[Self]:
        checks = [cls(scope, target.table, (target,)) for target in scope.targets]
        return checks or [cls(scope, next(iter(scope.database.tables)))]

    async def measure(self) -> Score:
        if not self.columns:
            how = "Name an outcome with --target to compare models and regressions on it."
            raise Undefined("real", f"No target was named. {how}")
        trial = await trial_of(self.scope, self.columns[0])
        contest = trial.contest()
        if contest is None:
            name = quote(self.columns[0].name)
            raise Undefined("real", f"Too few real rows differ in {name} to test a model on.")
        return Score(contest.left, explain=partial(self._explain, trial, contest))

    async def _explain(self, trial: Trial, contest: Contest, context: Context) -> Check:
        real, synthetic = (trial.guess + side.value for side in (contest.real, contest.synthetic))
        low, high = (contest.gap + sign * contest.margin(0.05) for sign in (-1, 1))
        names = [trial.outcome.samples.features[at].name for at in trial.outcome.inputs]
        details = {
            "measure": trial.measure,
            "real": real,
            "synthetic": synthetic,
            "gap": contest.gap,
            "interval": [low, high],
            "tested_on": "real" if trial.test is trial.outcome.real else "holdout",
            "test_rows": len(trial.test),
            "features": [
                {"column": name, "real": float(ours), "synthetic": float(theirs)}
                for name, ours, theirs in zip(names, *trial.importance, strict=True)
            ],
        }
        name = quote(self.columns[0].name)
        if not contest.is_predictable(context.alpha):
            message = f"{_unclear(name, trial, contest)} {trial.method()}"
            return judged("not_applicable", message, details=details)
        status, conclusion = _conclusion(trial, contest, context.alpha)
        message = (
            f"A model of {name} has an {trial.measure} of {synthetic:.3f} if trained on synthetic "
            f"rows, and {real:.3f} on real ones: a gap of {contest.gap:z.3f} (95% interval "
            f"{low:z.3f} to {high:z.3f}). {conclusion} {_features(names, trial)} {trial.method()}"
        )
        severity = {"fail": 1.0, "warn": 1 - contest.left}.get(status, 0.0)
        return judged(status, message, severity, details=details)

    @classmethod
    def plots(cls, check: Check) -> Iterator[Plot]:
        if not (measure := check.details.get("measure")):
            return
        sides, models = ("Real model", "Synthetic model"), check.details
        yield Plot(
            f"How well each model predicts real outcomes ({measure})",
            [Row("", models["real"], models["synthetic"], check.is_finding)],
            f"it keeps {percent(check.score or 0, 0)} of the real model's gain",
            sides,
            accuracy_marks(measure),
            "z.3f",
        )
        rows = [Row(each["column"], each["real"], each["synthetic"]) for each in models["features"]]
        rows.sort(key=lambda row: -max(row.real or 0, row.synthetic))
        yield Plot("How much each model gains from a column", rows[:FEATURES_DRAWN], "", sides)


def _unclear(name: str, trial: Trial, contest: Contest) -> str:
    """Tell a model that gains nothing from one whose gain these rows cannot establish."""
    real, synthetic = (trial.guess + side.value for side in (contest.real, contest.synthetic))
    if trial.outcome.is_constant:
        return (
            f"{name} has one outcome in all synthetic rows that were used, so no model can learn "
            "it. Other outcomes are too rare in the real rows to tell that from chance."
        )
    guess = f"where guessing has {trial.guess:g}"
    if contest.real.value < NOTABLE_GAIN:
        return (
            f"Real rows do not clearly predict {name} ({trial.measure} {real:z.3f}, {guess}), so "
            "the models were not compared."
        )
    return (
        f"There are too few rows to tell whether the synthetic ones predict {name} as well. A "
        f"model has an {trial.measure} of {synthetic:z.3f} if trained on them and {real:.3f} on "
        f"real ones, {guess}, but even the real model's gain is within chance."
    )


def _conclusion(trial: Trial, contest: Contest, alpha: float) -> tuple[Status, str]:
    chance, real, own = contest.margin(alpha), contest.real, trial.own
    left = percent(contest.left, 0) if contest.left else "none"
    kept = f"It keeps {left} of the real model's gain over guessing."
    if contest.gap > chance and contest.left < 0.5:
        return "fail", kept
    # AUC sees only an order, which a model of pure noise can get right by luck.
    if (
        trial.measure == "AUC"
        and own
        and own.value < min(real.value / 4, normal_margin(own.luck, alpha))
    ):
        variance = real.variance + own.variance + contest.training
        if real.value - own.value > normal_margin(variance, alpha):
            return "fail", (
                f"It does no better than chance on other synthetic rows (AUC {own.value + 0.5:.3f})"
                ", so any gain on real ones is luck."
            )
    if contest.gap > max(chance, MATERIAL_LOSS * real.value, SMALLEST_GAP):
        return "warn", kept
    if contest.gap > chance:
        return "pass", "That is too little to matter."
    if contest.gap < -chance:
        return "pass", "The synthetic rows train the better model."
    if contest.left < 0.5:
        return "pass", f"{kept} There are too few rows to tell that from chance."
    if chance > real.value / 2:
        return "pass", "That is within chance, but these rows could show only a very large gap."
    return "pass", "That is within what chance gives over a whole run."


def _features(names: list[str], trial: Trial) -> str:
    """Say whether the models gain from the same features."""
    real, synthetic = trial.importance

    def among(marked: Array) -> str:
        order = np.argsort(-np.maximum(real, synthetic), kind="stable")
        return listed((quote(names[at]) for at in order if marked[at]), 3)

    leading = np.maximum(real, synthetic) >= min(LEADING_SHARE, real.max())
    changes = {"less": synthetic < real / 2, "more": real < synthetic / 2}
    parts = [
        f"{way} from {among(leading & m)}" for way, m in changes.items() if (leading & m).any()
    ]
    if parts:
        return f"On the test rows, the synthetic model gains {', and '.join(parts)}."
    return f"Both models gain most from {among(leading)}."
