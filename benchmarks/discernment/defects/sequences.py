"""Damage to the histories of a panel's people, and to what ties parents to their children."""

import numpy as np
import pandas as pd

from benchmarks.discernment.defects.planting import (
    Planted,
    changed,
    defect,
    pick,
    require,
    shuffled,
    some,
)
from benchmarks.discernment.panels import as_database


def _about(*columns):
    """Accept a finding on any of the columns."""
    return lambda finding: not set(columns).isdisjoint(finding.columns)


def _is_leak(finding):
    return finding.area == "privacy"


def _is_rule_on(*columns):
    return lambda finding: finding.area == "rules" and set(columns) <= set(finding.columns)


def _shuffled_at_each_time(panel, column, rng):
    return panel.fresh.groupby(panel.time)[column].transform(lambda v: shuffled(rng, v))


@defect(must_fail=True, panel=True)
def shuffled_owners(panel, rng):
    table = panel.fresh.assign(**{panel.key: shuffled(rng, panel.fresh[panel.key])})

    def names_the_key(finding):
        return finding.status == "fail" and f"'{panel.key}'" in finding.message

    return Planted(table, [panel.key], "the ids are shuffled", names_the_key)


@defect(panel=True)
def owners_shuffled_at_each_time(panel, rng):
    table = panel.fresh.assign(**{panel.key: _shuffled_at_each_time(panel, panel.key, rng)})
    what = "the ids are shuffled among the rows of each time"
    return Planted(table, [panel.key], what, _about(panel.key, *panel.constants, *panel.measures))


@defect(panel=True)
def reversed_time(panel, rng):
    rises = {c: np.sign(panel.real[c] - panel.previous(c)).mean() for c in panel.measures}
    trending = [column for column, balance in rises.items() if abs(balance) >= 0.3]
    require(trending)
    times = np.sort(panel.fresh[panel.time].unique())
    mirrored = panel.fresh[panel.time].map(dict(zip(times, times[::-1], strict=True)))
    table = panel.fresh.assign(**{panel.time: mirrored})
    return Planted(table, trending, "time runs backwards", _about(*trending))


@defect(panel=True)
def lost_autocorrelation(panel, rng):
    def persists(column):
        return panel.real[column].corr(panel.previous(column), method="spearman") >= 0.5

    column = pick(rng, panel.measures, persists)
    table = panel.fresh.assign(**{column: _shuffled_at_each_time(panel, column, rng)})

    def fits(finding):
        return set(finding.columns) - {panel.key, panel.time} == {column}

    return Planted(table, [column], "shuffled among the people at each time", fits)


@defect(panel=True)
def constant_that_changes(panel, rng):
    column = pick(rng, panel.constants, lambda c: panel.real[c].value_counts(True).max() <= 0.9)
    values = panel.fresh[column]
    values = values.mask(some(rng, values, 0.1), shuffled(rng, values))
    planted = changed(panel, column, values, "a tenth of the cells are another person's")
    return Planted(planted.table, [column], planted.what, _is_rule_on(column))


@defect(panel=True)
def counter_that_falls(panel, rng):
    def only_rises(column):
        steps = (panel.real[column] - panel.previous(column)).dropna()
        return steps.min() >= 0 and (steps > 0).mean() >= 0.5

    column = pick(rng, panel.real[panel.others].select_dtypes("number"), only_rises)
    people = panel.fresh.groupby(panel.key, observed=True)[column]
    values = people.transform(lambda v: shuffled(rng, v) if rng.random() < 0.2 else v)
    table = panel.fresh.assign(**{column: values})
    return Planted(table, [column], "out of order in a fifth of the people", _is_rule_on(column))


@defect(panel=True)
def repeated_time(panel, rng):
    times = panel.fresh[panel.time]
    earlier = panel.fresh.groupby(panel.key, observed=True)[panel.time].shift()
    values = np.where(some(rng, earlier, 0.05), earlier, times).astype(times.dtype)
    table = panel.fresh.assign(**{panel.time: values})
    return Planted(table, [panel.time], "5% of rows repeat a time", _is_rule_on(panel.time))


def with_exit(panel, rng):
    """Add a `status` in which some people end, and stay."""

    def extended(table):
        leaves = pd.Series(rng.random(len(table)) < 0.15).groupby(table[panel.key]).cummax()
        status = np.where(leaves, "closed", rng.choice(["open", "paused"], len(table)))
        return table.assign(status=status)

    return type(panel)(extended(panel.real), extended(panel.fresh), panel.key, panel.time)


@defect(panel=True, adding=with_exit)
def final_state_left(panel, rng):
    status = panel.fresh["status"]
    table = panel.fresh.assign(status=status.mask(some(rng, status, 0.25), "open"))
    return Planted(table, ["status"], "closed people reopen", _is_rule_on("status"))


def _copied(real, fresh, key, rng, share):
    """Replace some fresh people by real ones, who take their ids. A side is a dict of tables."""
    theirs, ours = (rng.permutation(next(iter(s.values()))[key].unique()) for s in (real, fresh))
    count = int(share * min(len(theirs), len(ours)))
    renamed = dict(zip(theirs[:count], ours[:count], strict=True))

    def mixed(source, table):
        copies = source[source[key].isin(renamed)]
        copies = copies.assign(**{key: copies[key].map(renamed)})
        return pd.concat([table[~table[key].isin(ours[:count])], copies], ignore_index=True)

    return {name: mixed(real[name], table) for name, table in fresh.items()}


@defect(must_fail=True, panel=True)
def copied_histories(panel, rng):
    (table,) = _copied({"": panel.real}, {"": panel.fresh}, panel.key, rng, 0.1).values()
    return Planted(table, [], "a tenth of the people are real ones under new ids", _is_leak)


@defect(must_fail=True, panel=True, adding=as_database)
def parents_copied_with_children(panel, rng):
    tables = _copied(panel.real, panel.fresh, panel.key, rng, 0.1)
    return Planted(tables, [], "a tenth of the parents are real, with their children", _is_leak)


def _with(panel, table, column, values, what):
    tables = panel.fresh | {table: panel.fresh[table].assign(**{column: values})}

    def fits(finding):
        return finding.area == "rules" and any(c.endswith(column) for c in finding.columns)

    return Planted(tables, [column], what, fits)


@defect(panel=True, adding=as_database)
def wrong_total_of_children(panel, rng):
    total = panel.fresh["people"]["total_amount"]
    values = (total * rng.uniform(0.9, 1.1, len(total))).round(2)
    return _with(panel, "people", "total_amount", values, "off by up to a tenth")


@defect(panel=True, adding=as_database)
def wrong_count_of_children(panel, rng):
    count = panel.fresh["people"]["visit_count"]
    values = count.mask(some(rng, count, 0.3), shuffled(rng, count))
    return _with(panel, "people", "visit_count", values, "another parent's in 30%")


@defect(panel=True, adding=as_database)
def child_before_its_parent(panel, rng):
    joined = panel.fresh["people"]["joined_on"]
    values = joined.mask(some(rng, joined, 0.2), joined + pd.Timedelta(days=100))
    return _with(panel, "people", "joined_on", values, "a fifth join after their first visit")
