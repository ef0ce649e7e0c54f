"""Columns that lose all their variety, or are lost outright."""

import numpy as np

from benchmarks.discernment import derived
from benchmarks.discernment.defects.planting import Planted, changed, defect, pick


@defect(must_fail=True)
def constant_column(halves, rng):
    column = pick(rng, halves.varied)
    return changed(halves, column, halves.fresh[column].mode()[0], "always the commonest value")


@defect(must_fail=True)
def emptied_column(halves, rng):
    column = pick(rng, halves.varied)
    return changed(halves, column, np.nan, "every value is missing")


@defect(must_fail=True, adding=derived.closing_date)
def emptied_date(halves, rng):
    never = np.datetime64("NaT", "ns")
    return changed(halves, "closing_date", never, "1% missing becomes wholly missing")


@defect(must_fail=True)
def missing_column(halves, rng):
    column = pick(rng, halves.varied if halves.fresh.shape[1] > 1 else [])
    return Planted(halves.fresh.drop(columns=column), [column], "the column is left out")


@defect(must_fail=True)
def vanished_rare_class(halves, rng):
    """One of two values is in at most 5% of the rows, but in 30 or more of each half."""
    rare = [(c, v) for c, v, rows in halves.classes if 30 <= rows <= 0.05 * len(halves.real)]
    column, value = pick(rng, rare, lambda each: each in halves.flags)
    values = halves.fresh[column]
    return changed(halves, column, values.mask(values == value, values.mode()[0]), f"no '{value}'")


@defect(must_fail=True)
def zeroed_rare_amount(halves, rng):
    """An amount is zero in 80% of the rows or more, and not zero in at least 30 of each half."""

    def is_rare(column):
        counts = [(half[column] > 0).sum() for half in (halves.real, halves.fresh)]
        return min(counts) >= 30 and (halves.real[column] == 0).mean() >= 0.8

    column = pick(rng, halves.amounts, is_rare)
    return changed(halves, column, halves.fresh[column] * 0, "always 0")


@defect(must_fail=True, adding=derived.clinic_id)
def constant_id(halves, rng):
    return changed(halves, "clinic_id", halves.fresh["clinic_id"][0], "26 ids become one")


@defect(must_fail=True, adding=derived.town)
def constant_word(halves, rng):
    return changed(halves, "town", "x", "400 towns become 'x'")


@defect(must_fail=True, adding=derived.note)
def constant_text(halves, rng):
    return changed(halves, "note", "lorem ipsum", "every note is 'lorem ipsum'")
