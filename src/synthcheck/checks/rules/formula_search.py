"""The search of a sample for formulas among a table's numbers.

A formula is written as two sides, such as `a * b = r - c`. Each side is worked out once for all
columns or pairs of them, as intervals that allow for rounding, and the sides are then compared.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from synthcheck.checks.rules.exceptions import most_in_sample
from synthcheck.checks.rules.numbers import SAMPLE_NOISE
from synthcheck.checks.rules.verification import LEAST_NEEDED
from synthcheck.columns.column import Array

MOST_COLUMNS = 100
"""The search for formulas of two operands grows with the cube of the number of columns."""
MOST_COLUMNS_FOR_LONGER = 40
"""That for three operands grows with the fourth power."""
FIRST_ROWS = 16
CELLS_AT_ONCE = 1 << 18
SCALES = (100.0, 1e3, 1e4, 1e5, 1e6, 0.01, 0.001)
"""The factors of percentages, rates and changes of unit."""
Side = tuple[Array, Array]
"""The places of some columns, a line for each term, and the intervals that they give."""
UNDOES = {"+": "-", "-": "+", "*": "/", "/": "*"}


@dataclass(frozen=True)
class Form:
    """The result is `factor` times the operands, joined by the operators; if `shifted`, plus some.

    The operators apply from left to right, which in these forms is also the usual precedence.
    """

    operators: str
    factor: float = 1.0
    shifted: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether it is the sum or the product of two operands, with no constant."""
        return self.operators in ("+", "*") and self.factor == 1 and not self.shifted


FORMS = (
    *map(Form, "+*/"),
    Form("+", shifted=True),
    *(Form(operator, scale) for scale in SCALES for operator in "/*"),
    *map(Form, ("++", "+-", "*+", "*-", "**", "*/", "/+", "/-")),
)
"""The simplest come first. Any other form is one of these, solved for another column."""


@dataclass(frozen=True)
class Proposal:
    """A form on the columns at some `places`, of which the result's is the last."""

    form: Form
    places: tuple[int, ...]
    constant: float = 0.0


def _apply(operator: str, first: Array, second: Array) -> Array:
    """Combine intervals, whose ends lie along the first axis. A divisor that may be 0 gives NaN."""
    if operator in "+-":
        return first + second if operator == "+" else first - second[::-1]
    if operator == "/":
        second = np.where(second[0] * second[1] > 0, 1 / second, np.nan)
    alike, crossed = first * second, first * second[::-1]
    return np.array(
        [np.minimum(*np.minimum(alike, crossed)), np.maximum(*np.maximum(alike, crossed))]
    )


def _medians(lines: Array) -> Array:
    """Give a middle one of each line's finite values, or NaN if it has none."""
    finite = np.isfinite(lines)
    ordered = np.sort(np.where(finite, lines, np.nan), axis=1)
    return np.asarray(ordered[np.arange(len(lines)), finite.sum(axis=1) // 2])


def _apart(first: Array, second: Array) -> Array:
    return np.asarray((first[0] > second[1]) | (second[0] > first[1]))


def _misses(form: Form, cells: Array) -> tuple[Array, Array]:
    """Mark where intervals, indexed by end and term, miss a formula, and where they test it."""
    wanted = cells[:, 0]
    for term, operator in enumerate(form.operators, 1):
        wanted = _apply(operator, wanted, cells[:, term])
    return _apart(wanted * form.factor, cells[:, -1]), ~np.isnan(wanted[0] + cells[0, -1])


@dataclass(frozen=True)
class Roles:
    """Marks the columns that may be a result, are whole, and vary enough for forms not plain."""

    results: Array
    whole: Array
    varied: Array


class FormulaSearch:
    """A sample with a line for each column. At most `allowed` real rows may break a formula.

    `errors` says how far rounding may have moved each column as an operand, and as a result.
    """

    def __init__(self, lines: Array, errors: Array, roles: Roles, allowed: int) -> None:
        self.lines, self.allowed = lines, allowed
        self.results, self.whole, self.varied = roles.results, roles.whole, roles.varied
        noise = SAMPLE_NOISE * np.abs(np.nan_to_num(lines, posinf=0, neginf=0))
        slack = errors[:, :, None] + noise
        self.operands, self.outcomes = np.stack([lines - slack, lines + slack], axis=1)

    def _cells(self, places: Array, rows: slice = slice(None)) -> Array:
        """Give the intervals of some formulas, indexed by end, term, formula and row."""
        operands, outcomes = self.operands[:, :, rows], self.outcomes[:, :, rows]
        return np.concatenate([operands[:, places[:-1]], outcomes[:, places[-1:]]], axis=1)

    def proposals(self) -> list[Proposal]:
        """Give the formulas that the sample does not refute, and in which no column is idle."""
        # Zeros and gaps fit almost any formula, so the first look is at rows with few of them.
        fullest = np.argsort(-(np.abs(self.lines) > 0).sum(axis=0), kind="stable")[:FIRST_ROWS]
        operands, outcomes = self.operands[:, :, fullest], self.outcomes[:, :, fullest]

        @cache
        def left(operator: str, plain: bool) -> Side:
            usable = self.varied | plain
            pairs = np.array(np.nonzero(np.outer(usable, usable)))
            pairs = pairs[:, pairs[0] < pairs[1] if operator in "+*" else pairs[0] != pairs[1]]
            return pairs, _apply(operator, operands[:, pairs[0]], operands[:, pairs[1]])

        def right(form: Form) -> Side:
            results = self.results & (self.varied | form.is_plain)
            if len(form.operators) == 1:
                return np.flatnonzero(results)[None], outcomes[:, results] / form.factor
            pairs = np.array(np.nonzero(np.outer(self.varied, results)))
            undo = UNDOES[form.operators[1]]
            return pairs, _apply(undo, outcomes[:, pairs[1]], operands[:, pairs[0]])

        longer = self.varied.sum() <= MOST_COLUMNS_FOR_LONGER
        found: list[Proposal] = []
        with np.errstate(all="ignore"):
            for form in FORMS:
                if form.shifted:
                    found += self._shifted_sums(form) if longer else []
                elif longer or (len(form.operators) == 1 and form.factor == 1):
                    matches = self._matches(
                        form, left(form.operators[0], form.is_plain), right(form)
                    )
                    places = self._unrefuted(form, matches)
                    found += [
                        Proposal(form, tuple(each))
                        for each in self._without_idle(form, places).T.tolist()
                    ]
        return found

    def _matches(self, form: Form, left: Side, right: Side) -> Array:
        """Give the places of the terms, a line for each, whose two sides meet in the first rows."""
        ours, theirs = (
            np.ascontiguousarray(cells.transpose(2, 0, 1), np.float32) for _, cells in (left, right)
        )
        misses = np.zeros((ours.shape[2], theirs.shape[2]), np.uint8)
        for first, second in zip(ours, theirs, strict=True):
            misses += _apart(first[:, :, None], second[:, None]).view(np.uint8)
        lefts, rights = np.nonzero(misses <= int(most_in_sample(len(ours), self.allowed)))
        if not form.is_plain:  # Gaps, and divisors that may be 0, would leave too many.
            ours, theirs = (
                (1 << np.arange(len(side))) @ ~np.isnan(side[:, 0]) for side in (ours, theirs)
            )
            met = np.bitwise_count(ours[lefts] & theirs[rights]) > misses[lefts, rights]
            lefts, rights = lefts[met], rights[met]
        places = np.vstack([left[0][:, lefts], right[0][:, rights]])
        kept = np.diff(np.sort(places, axis=0), axis=0).all(axis=0)
        if form.operators in ("++", "**"):
            kept &= places[1] < places[2]
        return np.asarray(places[:, kept])

    def _unrefuted(self, form: Form, places: Array) -> Array:
        """Try ever more rows on the ever fewer formulas that are left."""
        start, (missed, tested) = 0, np.zeros((2, places.shape[1]), int)
        while places.size and start < self.lines.shape[1]:
            stop = start + min(start + 2 * FIRST_ROWS, 1 + CELLS_AT_ONCE // places.shape[1])
            misses, tests = _misses(form, self._cells(places, slice(start, stop)))
            start, missed, tested = stop, missed + misses.sum(axis=1), tested + tests.sum(axis=1)
            kept = missed <= most_in_sample(tested, self.allowed)
            places, missed, tested = places[:, kept], missed[kept], tested[kept]
        return places

    def _without_idle(self, form: Form, places: Array) -> Array:
        """Drop the formulas that clearly fit as well with some column held at a typical value."""
        if form.is_plain or not places.size:
            return places
        rows = self.lines.shape[1]
        shifts = _medians(self.lines)[:, None] - self.lines
        kept = []
        for some in np.array_split(places, 1 + places.shape[1] * rows // CELLS_AT_ONCE, axis=1):
            missed = _misses(form, self._cells(some))[0].mean(axis=1)
            for term in range(len(places)):
                cells = self._cells(some)
                cells[:, term] += shifts[some[term]]
                needed = _misses(form, cells)[0].mean(axis=1) - missed >= LEAST_NEEDED * 0.4
                some, missed = some[:, needed], missed[needed]
            kept.append(some)
        return np.hstack(kept)

    def _shifted_sums(self, form: Form) -> Iterator[Proposal]:
        """Find whole numbers of which one is the sum of two others and a constant."""
        usable = np.flatnonzero(self.whole & self.varied)
        pairs = usable[np.array(np.triu_indices(len(usable), 1))]
        for result in usable[self.results[usable]].tolist():
            left = pairs[:, (pairs != result).all(axis=0)]
            for rows in (slice(4 * FIRST_ROWS), slice(None)):
                rests = self.lines[result, rows] - self.lines[:, rows][left].sum(axis=0)
                tested = np.isfinite(rests).sum(axis=1)
                constants = _medians(rests)
                missed = tested - (rests == constants[:, None]).sum(axis=1)
                kept = missed <= most_in_sample(tested, self.allowed)
                left, constants = left[:, kept], constants[kept]
            for (a, b), constant in zip(left.T.tolist(), constants.tolist(), strict=True):
                if abs(constant) > 0:
                    yield Proposal(form, (a, b, result), constant)
