"""Categories that are invented, garbled, or in the wrong shares."""

from benchmarks.discernment.defects.planting import changed, defect, pick, some


def _garbled(halves, rng, garble, share, what, suits=lambda label: True):
    """Garble a share of a column in which that makes every label a new one."""

    def is_spoilt(column):
        labels = set(halves.both[column].dropna())
        return all(suits(label) and garble(label) not in labels for label in labels)

    column = pick(rng, halves.labels, is_spoilt)
    values = halves.fresh[column]
    spoilt = values.mask(some(rng, values, share), values.map(garble, na_action="ignore"))
    return changed(halves, column, spoilt, f"{share:.1%} {what}")


def _shares(halves, column):
    return halves.real[column].value_counts(normalize=True)


@defect(must_fail=True)
def invalid_categories(halves, rng):
    return _garbled(halves, rng, lambda label: "Zyx", 0.025, "are 'Zyx'")


@defect(must_fail=True)
def placeholder_labels(halves, rng):
    return _garbled(halves, rng, lambda label: "_RARE_", 0.02, "are '_RARE_'")


@defect(must_fail=True)
def letter_case(halves, rng):
    return _garbled(halves, rng, str.swapcase, 0.01, "are in another case")


@defect(must_fail=True)
def stray_spaces(halves, rng):
    return _garbled(halves, rng, lambda label: f" {label}", 0.01, "start with a space")


@defect(must_fail=True)
def typos(halves, rng):
    def mistype(label):
        return label[:2] + label[3:]

    return _garbled(halves, rng, mistype, 0.01, "lose a letter", lambda label: len(label) >= 4)


@defect(must_fail=True)
def labels_left_as_codes(halves, rng):
    column = pick(rng, halves.labels)
    codes = {label: code for code, label in enumerate(halves.fresh[column].dropna().unique())}
    return changed(halves, column, halves.fresh[column].map(codes), "labels become 0, 1, 2...")


@defect()
def uniform_shares(halves, rng):
    """Equal shares would move at least 15% of the rows."""

    def is_uneven(column):
        shares = _shares(halves, column)
        return (shares - 1 / len(shares)).abs().sum() / 2 >= 0.15

    column = pick(rng, halves.categories, is_uneven)
    values = halves.fresh[column]
    drawn = rng.choice(_shares(halves, column).index.to_numpy(), len(values))
    return changed(halves, column, values.mask(values.notna(), drawn), "all equally common")


@defect()
def swapped_labels(halves, rng):
    """The two commonest values are at least 15 points apart."""
    column = pick(
        rng, halves.categories, lambda c: -_shares(halves, c).head(2).diff().sum() >= 0.15
    )
    first, second = _shares(halves, column).index[:2]
    values = halves.fresh[column]
    swapped = values.mask(values == first, second).mask(values == second, first)
    return changed(halves, column, swapped, f"'{first}' and '{second}' are swapped")


@defect()
def commonest_takes_over(halves, rng):
    column = pick(rng, halves.categories, lambda c: _shares(halves, c).max() <= 0.7)
    values = halves.fresh[column]
    drawn = values.mask(some(rng, values, 0.4), values.mode()[0])
    return changed(halves, column, drawn, "40% of the rest become the commonest value")


@defect()
def rare_categories_merged(halves, rng):
    """At least three values have under 2% of the rows each, and 50 rows between them."""

    def rare(column):
        shares = _shares(halves, column)
        return shares.index[shares < 0.02]

    def suits(column):
        return len(rare(column)) >= 3 and halves.real[column].isin(rare(column)).sum() >= 50

    column = pick(rng, halves.categories, suits)
    values = halves.fresh[column]
    merged = values.mask(values.isin(rare(column)), values.mode()[0])
    return changed(halves, column, merged, f"{len(rare(column))} rare values become the commonest")
