"""Would a regression on the synthetic rows lead to the same conclusions?"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any, Self

import numpy as np

from synthcheck.checks.base import Scope
from synthcheck.checks.score import Cause, Context, Score, Undefined, judged
from synthcheck.checks.significance import HALVED, Z95
from synthcheck.checks.utility.linear import fit, independent_terms
from synthcheck.checks.utility.outcome import (
    NamedColumnCheck,
    Outcome,
    capped,
    is_sampled,
    outcome_of,
)
from synthcheck.checks.utility.partition import MISSING, partition_of
from synthcheck.columns.column import Array
from synthcheck.results import Check
from synthcheck.results.plots import Plot, Row
from synthcheck.summaries.base import gather
from synthcheck.summaries.blas import one_blas_thread
from synthcheck.wording import counted, listed, percent, quote

MOST_TERMS = 60
TERMS_DRAWN = 10
MOST_LEVELS = 20
ROWS_PER_TERM = 10
"""Each side needs so many rows, and as many of the rarer class, for a term and within it."""
SMALLEST_CHANGE = 0.1
"""In log-odds, or for a number in its standard deviations."""


@dataclass(frozen=True, eq=False)
class Regressor:
    """A number, or the indicator of one level, with its real and synthetic values."""

    column: str
    level: str | None
    words: str
    values: list[Array]


@dataclass(frozen=True)
class Effect:
    """A term's coefficient on both sides, the standard errors, and that of their difference."""

    term: Regressor
    real: float
    synthetic: float
    errors: tuple[float, float]
    noise: float

    @property
    def intervals(self) -> list[list[float]]:
        """The real and the synthetic 95% interval."""
        pairs = zip((self.real, self.synthetic), self.errors, strict=True)
        return [[value - Z95 * error, value + Z95 * error] for value, error in pairs]

    @property
    def overlap(self) -> float:
        """The mean share of each interval that lies in the other."""
        lows, highs = zip(*self.intervals, strict=True)
        return fmean(max(min(highs) - max(lows), 0) / (high - low) for low, high in self.intervals)

    @property
    def distance(self) -> float:
        """The difference, in its standard errors."""
        return abs(self.real - self.synthetic) / self.noise

    @property
    def change(self) -> str | None:
        """How an analyst's conclusion would change, if the difference is not chance."""
        real, synthetic = (low > 0 or high < 0 for low, high in self.intervals)
        smaller, larger = sorted((self.real, self.synthetic), key=abs)
        if abs(larger - smaller) < SMALLEST_CHANGE or smaller / larger >= HALVED:
            return None
        if not (real and synthetic):
            return "lost" if real else "invented" if synthetic else None
        if smaller / larger < 0:
            return "reversed"
        return "weaker" if larger == self.real else "stronger"

    def details(self, differs: bool) -> dict[str, Any]:
        """Give the figures as plain data."""
        return {
            "column": self.term.column,
            "level": self.term.level,
            "real": self.real,
            "synthetic": self.synthetic,
            "real_interval": self.intervals[0],
            "synthetic_interval": self.intervals[1],
            "overlap": self.overlap,
            "change": self.change if differs else None,
        }

    def __str__(self) -> str:
        blank = self.term.level == MISSING
        effect = f"a missing value in {quote(self.term.column)}" if blank else self.term.words
        overlap = f"overlap by {percent(self.overlap, 0)}" if self.overlap else "do not overlap"
        return (
            f"the effect of {effect} is {self.change} ({self.synthetic:+z.2f} against a real "
            f"{self.real:+z.2f}; the 95% intervals {overlap})"
        )


class Regression(NamedColumnCheck):
    """Fit one model to both sides. The score is the mean overlap of the terms' intervals."""

    question = "Would an analysis find the same effects?"
    asked, least_change = 1, 0.25
    cause = Cause(
        "A regression reaches other conclusions",
        "Do not estimate these effects from the synthetic data, or use a generator that keeps the "
        "target's links to these columns.",
    )

    @classmethod
    async def plan(cls, scope: Scope) -> Sequence[Self]:
        return [cls(scope, target.table, (target,)) for target in scope.targets]

    async def measure(self) -> Score:
        outcome = await outcome_of(self.scope, self.columns[0])
        by_column = await gather(_terms(outcome, at) for at in range(len(outcome.inputs)))
        with one_blas_thread():
            effects = _effects(outcome, [term for terms in by_column for term in terms])
        if not effects:
            name = quote(self.columns[0].name)
            raise Undefined("neither", f"Too few rows vary on both sides to regress {name} on.")
        explain = partial(self._explain, outcome, effects)
        return Score(fmean(effect.overlap for effect in effects), explain=explain)

    async def _explain(self, outcome: Outcome, effects: list[Effect], context: Context) -> Check:
        from scipy.special import stdtrit

        units = min(outcome.real.units.max(), outcome.synthetic.units.max())
        limit = -stdtrit(max(units - len(effects), 1), context.alpha / (len(effects) + 1) / 2)
        beyond = sorted((e for e in effects if e.distance > limit), key=lambda e: -e.distance)
        changed = [effect for effect in beyond if effect.change]
        self.differing = tuple(effect.term.column for effect in changed)
        kind = "logistic" if outcome.classes else "linear"
        model = f"a {kind} regression of {quote(self.columns[0].name)}"
        model += f" being {outcome.classes[_event(outcome)]}" if outcome.classes else ""
        terms = counted(len(effects), "term")
        with one_blas_thread():
            joint = _joint(outcome, [effect.term for effect in effects])
        together = joint.change if joint.distance > limit and effects[1:] else None
        if changed:
            message = (
                f"In {model}, {len(changed)} of {terms} would lead to another conclusion: "
                f"{listed(map(str, changed), 3)}."
            )
        elif together:
            message = (
                f"In {model}, no single term clearly leads to another conclusion, but the {terms} "
                f"do together: {joint}."
            )
        elif beyond:
            message = f"In {model}, {len(beyond)} of {terms} moved, but too little to matter."
        else:
            message = f"In {model} on {terms}, no coefficient differs beyond chance."
        if is_sampled(outcome.samples.real) or is_sampled(outcome.samples.synthetic):
            sizes = f"{len(outcome.real):,} real and {len(outcome.synthetic):,} synthetic rows"
            message += f" It was fitted to a sample of {sizes}."
        details = {
            "model": kind,
            "terms": [e.details(e in changed) for e in effects],
            "joint": {"real": joint.real, "synthetic": joint.synthetic, "change": together},
        }
        severity = len(changed) / len(effects) / 2 or (0.25 if together else 0.0)
        return judged("warn" if changed or together else "pass", message, severity, details=details)

    @classmethod
    def plots(cls, check: Check) -> Iterator[Plot]:
        if not (terms := check.details.get("terms")):
            return
        changed = sum(bool(term["change"]) for term in terms)

        def size(term: dict[str, Any]) -> tuple[bool, float]:
            """Order as the message does, by the difference against its uncertainty."""
            widths = (
                high - low for low, high in (term["real_interval"], term["synthetic_interval"])
            )
            gap = abs(term["real"] - term["synthetic"]) / (math.hypot(*widths) or 1)
            return bool(term["change"]), gap if changed else abs(term["real"])

        rows = [
            Row(
                " being ".join(str(part) for part in (t["column"], t["level"]) if part is not None)
                + (f": {t['change']}" if t["change"] else ""),
                t["real"],
                t["synthetic"],
                bool(t["change"]),
                t["real_interval"],
                t["synthetic_interval"],
            )
            for t in sorted(terms, key=size, reverse=True)[:TERMS_DRAWN]
        ]
        yield Plot(
            f"Effects on {quote(check.columns[0])} with their 95% intervals"
            + f" ({len(rows)} of {len(terms)})" * (len(rows) < len(terms)),
            rows,
            f"{changed} of {counted(len(terms), 'effect')} would be read wrongly" * bool(changed),
            marks={0: "no effect"},
            form="+z.2f",
        )


def _event(outcome: Outcome) -> int:
    """Choose the class to explain: the rarer of two, or else the commonest."""
    return int(len(outcome.classes) == 2)


async def _terms(outcome: Outcome, at: int) -> list[Regressor]:
    """Give a feature's terms. Levels are measured against the commonest one."""
    samples, place, sides = outcome.samples, outcome.inputs[at], (outcome.real, outcome.synthetic)
    name = samples.features[place].name
    if samples.features[place].crosses_units:
        return []  # Errors that are clustered by unit would be too small for it.
    if samples.features[place].continuous:
        values = capped([side.x[:, at] for side in sides])
        return [
            Regressor(name, None, quote(name), [np.nan_to_num(each) for each in values]),
            Regressor(name, MISSING, f"{quote(name)} being missing", [np.isnan(v) for v in values]),
        ]
    parts = await partition_of(samples, place, False)
    if parts is None:
        return []
    columns = samples.real.columns[place], samples.synthetic.columns[place]
    codes = [parts.codes(values)[side.places] for values, side in zip(columns, sides, strict=True)]
    pool = len(parts.names) - 2
    codes = [np.where((each >= MOST_LEVELS) & (each < pool), pool, each) for each in codes]
    return [
        Regressor(
            name, parts.names[p], f"{quote(name)} being {parts.label(p)}", [c == p for c in codes]
        )
        for p in np.unique(codes[0]).tolist()
        if p
    ]


def _effects(outcome: Outcome, terms: list[Regressor]) -> list[Effect]:
    """Fit as many terms as the smaller side can bear, those closest to the outcome first."""
    ys, units = _responses(outcome)

    def support(sides: list[Array]) -> int:
        return min(map(_support, sides, units, strict=True))

    terms = [term for term in terms if support(term.values) >= ROWS_PER_TERM]
    most = min(support(ys) // ROWS_PER_TERM, MOST_TERMS)
    if not terms or not most:
        return []
    # The order is taken from both sides together, so that it favours neither.
    y = np.concatenate(ys)
    terms.sort(key=lambda t: -round(abs(np.corrcoef(np.concatenate(t.values), y)[0, 1]), 9))
    terms = terms[: 4 * most]
    kept = independent_terms(np.column_stack([t.values[0] for t in terms]).astype(float), most)
    return _fitted(outcome, [terms[at] for at in kept]) if kept else []


def _responses(outcome: Outcome) -> tuple[list[Array], list[Array]]:
    """Give what is explained on each side, and the units of its rows."""
    sides = outcome.real, outcome.synthetic
    ys = [(side.y == _event(outcome)) * 1.0 if outcome.classes else side.y for side in sides]
    return ys, [side.units for side in sides]


def _joint(outcome: Outcome, terms: list[Regressor]) -> Effect:
    """Compare the slopes on one weighted sum of the terms, which is surer than correlated terms.

    The weights are fitted to both sides together, so that they favour neither.
    """
    ys, logistic = _responses(outcome)[0], bool(outcome.classes)
    x = np.column_stack([np.concatenate(term.values) for term in terms]).astype(float)
    total = x @ fit(x, np.concatenate(ys), np.arange(len(x)), logistic, 1.0)[0]
    values = np.split((total - total.mean()) / (total.std() or 1), [len(ys[0])])
    return _fitted(outcome, [Regressor("", None, "their weighted sum", values)])[0]


def _fitted(outcome: Outcome, terms: list[Regressor]) -> list[Effect]:
    """Fit the same terms to each side."""
    ys, units = _responses(outcome)
    logistic, smaller = bool(outcome.classes), min(map(len, ys))
    xs = [np.column_stack(each) for each in zip(*(term.values for term in terms), strict=True)]
    # The ridge grows with the rows, so that both sides are shrunk alike.
    ridges = [(0.1 if logistic else 0.001) * len(each) / smaller for each in ys]
    betas, variances = zip(
        *map(fit, xs, ys, units, [logistic] * 2, ridges, strict=True), strict=True
    )
    # A small side can miss the rare rows that make a term uncertain. The larger one shows them.
    sizes = [each.max() + 1 for each in units]
    large = int(sizes[1] > sizes[0])
    noise = np.sqrt(np.maximum(sum(variances), variances[large] * sum(sizes) / min(sizes)))
    figures = np.array([*betas, *np.sqrt(variances), noise]).T.tolist()
    return [Effect(t, a, b, (c, d), e) for t, (a, b, c, d, e) in zip(terms, figures, strict=True)]


def _support(values: Array, units: Array) -> int:
    """Count the units that have another value than the commonest."""
    distinct, counts = np.unique(values, return_counts=True)
    return len(np.unique(units[values != distinct[counts.argmax()]]))
