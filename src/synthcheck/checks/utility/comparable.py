"""The part of a table's samples in which the two sides can be tested against chance."""

from synthcheck.checks.base import Scope
from synthcheck.checks.score import Undefined
from synthcheck.checks.utility.samples import Feature, SampledSide, Samples, samples_of
from synthcheck.wording import counted

FEWEST_ROWS, FEWEST_UNITS = 100, 30


async def comparable_samples(scope: Scope, table: str, metric: str) -> Samples:
    """Leave out the features that are waived or cross units, and stop if too little is left."""
    samples = await samples_of(scope, table)

    def suits(feature: Feature) -> bool:
        column = feature.column
        waived = column and str(column.name) in scope.waived_columns(column.table, metric)
        return not waived and not feature.crosses_units

    kept = [at for at, feature in enumerate(samples.features) if suits(feature)]
    if not kept:
        raise Undefined("neither", "Every column that could be compared is waived.")
    sides = samples.real, samples.synthetic
    if min(map(len, sides)) < FEWEST_ROWS:
        raise Undefined("neither", f"Too few rows to tell: it takes {FEWEST_ROWS} on each side.")
    if min(side.units.max() + 1 for side in sides) < FEWEST_UNITS:
        raise Undefined(
            "neither",
            f"The rows belong to too few entities to tell: it takes {FEWEST_UNITS} on each side.",
        )
    narrowed = (SampledSide([s.columns[at] for at in kept], s.units, s.total) for s in sides)
    return Samples([samples.features[at] for at in kept], *narrowed)


def sample_in_words(samples: Samples, most: int) -> str:
    """Say which rows were used, if that was at most so many of each side."""
    sides = samples.real, samples.synthetic
    n, m = (min(len(side), most) for side in sides)
    whole = n + m == sum(side.total for side in sides)
    return f"{'all' if whole else 'a sample of'} {n:,} real and {counted(m, 'synthetic row')}"
