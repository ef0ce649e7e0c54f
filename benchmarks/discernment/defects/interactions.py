"""Relations among three columns that are lost, reversed or invented. Each keeps its values."""

from dataclasses import replace

import numpy as np

from benchmarks.discernment.defects.planting import changed, defect, pick, require

TRIED = 300


def _highs(halves):
    """Cut columns without gaps in two, where each part has 30% or more: fresh rows, marked."""
    fresh = halves.fresh
    marks = {column: fresh[column] > fresh[column].median() for column in halves.measures}
    marks |= {column: fresh[column] == value for column, value in halves.flags}
    whole = {column: mark for column, mark in marks.items() if fresh[column].notna().all()}
    return {column: mark for column, mark in whole.items() if 0.3 <= mark.mean() <= 0.7}


def _triples(rng, columns):
    require(len(columns) >= 3)
    return [tuple(map(str, rng.choice(list(columns), 3, replace=False))) for _ in range(TRIED)]


def _octants(marks):
    return np.bincount(np.array(marks).T @ [4, 2, 1], minlength=8).reshape(2, 2, 2)


def _moved(rng, values, marks, rows):
    """Swap values between rows so that each octant gains or loses so many, and no pair changes."""
    first, second, third = marks
    result = values.copy()
    for level in (False, True):
        giving = (first == level) & (third == ((first ^ second) == (rows > 0)))
        ours, theirs = (
            rng.choice(np.flatnonzero(giving & (second == side)), abs(rows), replace=False)
            for side in (False, True)
        )
        result.iloc[np.r_[ours, theirs]] = values.iloc[np.r_[theirs, ours]].to_numpy()
    return result


def _rows_to_independence(octants):
    """Give the move after which two columns have the same odds ratio in both halves of a third."""
    odd = np.indices((2, 2, 2)).sum(axis=0) % 2 == 1
    moves = np.arange(-octants[odd].min(), octants[~odd].min() + 1)[:, None]
    ratios = np.log((octants[odd] + moves + 0.5) / (octants[~odd] - moves + 0.5)).sum(axis=1)
    return int(moves[np.abs(ratios).argmin(), 0])


@defect()
def lost_interaction(halves, rng):
    """Removing the interaction moves 8% of the rows, and at least 200. The pairs of halves stay."""
    highs = _highs(halves)

    def rows(triple):
        return _rows_to_independence(_octants([highs[column] for column in triple]))

    least = max(0.08 * len(halves.fresh), 200)
    *given, column = triple = pick(rng, _triples(rng, highs), lambda t: 4 * abs(rows(t)) >= least)
    values = _moved(rng, halves.fresh[column], [highs[c] for c in triple], rows(triple))
    return changed(halves, column, values, "the three-way interaction is gone", given=given)


@defect()
def invented_interaction(halves, rng):
    """Every octant holds 8% of the rows and 50 or more. Half of them are then nearly emptied."""
    highs = _highs(halves)

    def smallest(triple):
        return _octants([highs[column] for column in triple]).min()

    least = max(0.08 * len(halves.fresh), 50)
    *given, column = triple = pick(rng, _triples(rng, highs), lambda t: smallest(t) >= least)
    values = _moved(rng, halves.fresh[column], [highs[c] for c in triple], smallest(triple))
    return changed(halves, column, values, "it follows an XOR of two others", given=given)


@defect()
def effect_reversed_in_group(halves, rng):
    """Two measures correlate by 0.4 or more in a group of 200 rows to half of the table.

    Turning one upside down there reverses all its links, so any third column may be named.
    """
    fresh = halves.fresh
    groups = [(c, v) for c, v, rows in halves.classes if 200 <= rows <= len(fresh) / 2]
    column, group = pick(rng, groups)
    inside = fresh[fresh[column] == group]

    def suits(pair):
        first, second = (inside[name].rank() for name in pair)
        return first.nunique() > 5 < second.nunique() and abs(first.corr(second)) >= 0.4

    cause, effect = pick(rng, halves.related(0.4), suits)
    ranked = inside[effect].dropna().sort_values(kind="stable")
    values = fresh[effect].copy()
    values[ranked.index] = ranked.to_numpy()[::-1]
    what = f"its link with {cause} is reversed in '{group}'"

    def fits(finding):
        return len(finding.columns) == 3 and {column, effect} <= set(finding.columns)

    return replace(changed(halves, effect, values, what), fits=fits)
