"""Damage to a small part of the data: a tail, a rare class, a minority."""

from benchmarks.discernment.defects.planting import changed, defect, pick, shuffled, without


def _tail(halves, rng, columns, sign=1):
    """Pick a column and the limit beyond which lie its outer 1.2%, and at least 30 rows."""
    share = max(0.012, 35 / len(halves.real))

    def limit(column):
        return sign * (sign * halves.fresh[column]).quantile(1 - share, interpolation="lower")

    def has_tail(column):
        sides = halves.real[column], halves.fresh[column]
        return all((sign * side > sign * limit(column)).sum() >= 30 for side in sides)

    column = pick(rng, columns, has_tail)
    return column, limit(column)


def _small_classes(halves, most, least=30):
    """List the classes of at least so many rows in each half, and at most this share."""
    return [(c, v) for c, v, rows in halves.classes if least <= rows <= most * len(halves.real)]


def _minority_outcome(halves, rng, least):
    """Pick a group of at most 15% and an outcome that 10% to 45% of it have, in `least` rows."""

    def suits(option):
        (column, group), (outcome, value) = option
        sides = (half[outcome][half[column] == group] for half in (halves.real, halves.fresh))
        hits = (side == value for side in sides)
        return all(hit.sum() >= least and 0.1 <= hit.mean() <= 0.45 for hit in hits)

    options = [(group, flag) for group in _small_classes(halves, 0.15) for flag in halves.flags]
    return pick(rng, options, suits)


@defect()
def cut_tail(halves, rng):
    column, limit = _tail(halves, rng, halves.amounts)
    return without(halves, halves.fresh[column] > limit, [column], f"above {limit:g} are gone")


@defect()
def cut_lower_tail(halves, rng):
    column, limit = _tail(halves, rng, halves.measures, sign=-1)
    return without(halves, halves.fresh[column] < limit, [column], f"below {limit:g} are gone")


@defect()
def clipped_tail(halves, rng):
    column, limit = _tail(halves, rng, halves.amounts)
    return changed(halves, column, halves.fresh[column].clip(upper=limit), f"capped at {limit:g}")


@defect()
def lost_small_group(halves, rng):
    column, value = pick(rng, _small_classes(halves, 0.03), lambda c: halves.distinct[c[0]] > 2)
    return without(halves, halves.fresh[column] == value, [column], f"of '{value}' are gone")


@defect()
def thinned_rare_class(halves, rng):
    column, value = pick(rng, _small_classes(halves, 0.05, least=100))
    rows = (halves.fresh[column] == value) & (rng.random(len(halves.fresh)) < 2 / 3)
    return without(halves, rows, [column], f"of '{value}', two thirds, are gone")


@defect()
def inflated_rare_class(halves, rng):
    column, value = pick(rng, _small_classes(halves, 0.03, least=50))
    values = halves.fresh[column]
    rows = rng.random(len(values)) < 2 * (values == value).mean()
    return changed(halves, column, values.mask(rows, value), f"'{value}' is tripled")


@defect()
def minority_outcome_erased(halves, rng):
    (column, group), (outcome, value) = _minority_outcome(halves, rng, least=30)
    values = halves.fresh[outcome]
    rows = (halves.fresh[column] == group) & (values == value)
    usual = values[values != value].mode()[0]
    what = f"{rows.sum()} rows of '{group}' lose '{value}', none is left"
    return changed(halves, outcome, values.mask(rows, usual), what, given=[column])


@defect()
def minority_outcome_doubled(halves, rng):
    (column, group), (outcome, value) = _minority_outcome(halves, rng, least=60)
    values, members = halves.fresh[outcome], halves.fresh[column] == group
    rate = (values[members] == value).mean()
    rows = members & values.notna() & (rng.random(len(values)) < rate / (1 - rate))
    what = f"the rate of '{value}' in '{group}' doubles from {rate:.0%}"
    return changed(halves, outcome, values.mask(rows, value), what, given=[column])


@defect()
def minority_amount_lowered(halves, rng):
    """A group of 100 rows or more, that was no worse off, takes values from the lowest quarter."""

    def suits(option):
        (column, group), amount = option
        own = halves.real[amount][halves.real[column] == group]
        return own.count() >= 100 and own.median() >= halves.real[amount].median()

    options = [(group, c) for group in _small_classes(halves, 0.1) for c in halves.measures]
    (column, group), amount = pick(rng, options, suits)
    values = halves.fresh[amount]
    low = rng.choice(values[values <= values.quantile(0.25)], len(values))
    lowered = values.mask((halves.fresh[column] == group) & values.notna(), low)
    return changed(halves, amount, lowered, f"all of '{group}' are low", given=[column])


@defect()
def shuffled_rare_target(halves, rng):
    """A flag is set in 50 rows to 10% of them, and correlates with a column by 0.2 or more."""
    rare = [each for each in _small_classes(halves, 0.1, least=50) if each in halves.flags]
    column, _ = pick(rng, rare, lambda each: halves.dependence(each[0]) >= 0.2)
    return changed(halves, column, shuffled(rng, halves.fresh[column]), "shuffled")
