"""Damage to a target or a group that the user names. The check made for it must find it."""

from dataclasses import replace

from benchmarks.discernment.defects import groups
from benchmarks.discernment.defects.planting import changed, defect, pick, shuffled


def _named(planted, metric, **options):
    def fits(finding):
        return finding.metric == metric and set(planted.columns) <= set(finding.columns)

    return replace(planted, fits=fits, options=options)


def _shuffled_target(halves, rng, columns, least):
    """Shuffle one of the columns that correlate with another by at least so much."""
    column = pick(rng, columns, lambda column: halves.dependence(column) >= least)
    planted = changed(halves, column, shuffled(rng, halves.fresh[column]), "shuffled")
    return _named(planted, "Prediction", target=column)


def _flags(halves, low, high):
    """List the two-valued columns whose rarer value has 50 rows and a share in this range."""
    rows = len(halves.real)
    sized = {(c, v) for c, v, count in halves.classes if max(low * rows, 50) <= count < high * rows}
    return [column for column, value in halves.flags if (column, value) in sized]


def _harmed_group(planted):
    group, target = planted.columns
    return _named(planted, "Subgroup", groups=group, target=target)


@defect(must_fail=True)
def named_target_shuffled(halves, rng):
    return _shuffled_target(halves, rng, _flags(halves, 0.1, 1), least=0.3)


@defect(must_fail=True)
def named_rare_target_shuffled(halves, rng):
    return _shuffled_target(halves, rng, _flags(halves, 0, 0.1), least=0.2)


@defect(must_fail=True)
def named_number_shuffled(halves, rng):
    return _shuffled_target(halves, rng, halves.measures, least=0.5)


@defect()
def named_group_lost(halves, rng):
    planted = groups.lost_small_group(halves, rng)
    return _named(planted, "Subgroup", groups=planted.columns[0])


@defect()
def named_group_outcome_erased(halves, rng):
    return _harmed_group(groups.minority_outcome_erased(halves, rng))


@defect()
def named_group_outcome_doubled(halves, rng):
    return _harmed_group(groups.minority_outcome_doubled(halves, rng))


@defect()
def named_group_amount_lowered(halves, rng):
    return _harmed_group(groups.minority_amount_lowered(halves, rng))
