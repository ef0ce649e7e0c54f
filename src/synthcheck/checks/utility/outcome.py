"""What the checks of a named column share: finding it, and reading it as an outcome."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from synthcheck.checks.base import BaseCheck, Group, Scope
from synthcheck.checks.score import Context, Undefined
from synthcheck.checks.significance import rates_differ
from synthcheck.checks.utility.encoder import Encoder, Numbers
from synthcheck.checks.utility.partition import partition_of
from synthcheck.checks.utility.samples import SampledSide, Samples, samples_of
from synthcheck.columns.column import Array, finite_floats
from synthcheck.dataset.database import MatchedColumn
from synthcheck.results import Check
from synthcheck.summaries.base import shared
from synthcheck.wording import counted, quote

FEWEST_ROWS = 30
FEWEST_IN_CLASS = 5
MOST_CLASSES = 10
TAIL = 0.005
"""So much of each end of a number is capped, so that a few extreme rows do not decide a result."""


class NamedColumnCheck(BaseCheck):
    """A check of a column that the user named. `differing` lists other columns to blame."""

    group = Group.ANALYSES
    scored = False
    differing: tuple[str, ...] = ()

    async def judge(self, context: Context) -> Check:
        """Judge as usual, but fail if the synthetic column is of no use: the user asked for it."""
        check, undefined = await super().judge(context), self.score.undefined
        if undefined is not None and undefined.side == "synthetic":
            names = {name: getattr(check, name) for name in ("metric", "table", "columns", "group")}
            return await self.score.judge(context, self.area, counted=False, **names)
        columns = list(dict.fromkeys([*check.columns, *self.differing]))
        score = None if check.status == "not_applicable" else check.score
        return replace(check, columns=columns, score=score)


async def locate(scope: Scope, column: MatchedColumn) -> tuple[Samples, int]:
    """Give the samples of a column's table and its place among the features, or say why not."""
    name = quote(column.name)
    if column.spec.pii:
        reason = "is marked as personal (PII), and a generator makes such values up"
        raise Undefined("real", f"{name} {reason}. Unmark it in the metadata to use it.")
    for link in scope.database.metadata.relationships:
        if any(key is column for key in scope.database.key_columns(link)[1]):
            raise Undefined(
                "real",
                f"{name} is a foreign key to {quote(link.parent)}, and keys are not analysed. To "
                "use its values, copy it to a new column with the sdtype 'categorical' in the real "
                "and the synthetic table, and name that column.",
            )
    if not column.spec.statistical:
        reason = f"has the sdtype {quote(column.spec.sdtype)}, not numbers, dates or categories"
        raise Undefined("real", f"{name} {reason}. If that is wrong, correct the metadata.")
    if column.absent:
        raise Undefined("synthetic", f"The synthetic table lacks the column {name}.")
    samples = await samples_of(scope, column.table)
    for place, feature in enumerate(samples.features):
        if feature.column is column:
            return samples, place
    raise Undefined("real", f"{name} is a key: it labels rows and says nothing about them.")


@dataclass(frozen=True, eq=False)
class OutcomeRows:
    """The sampled rows of one side that have an outcome, a whole unit after another.

    Attributes:
        places: Where they are in the side's sample.
        x: The other features, encoded for trees.
        y: The number of each row's class, or its standardised outcome.
        units: Numbered from 0, in random order.
    """

    places: Array
    x: Array
    y: Array
    units: Array

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: Array | slice) -> OutcomeRows:
        return OutcomeRows(self.places[rows], self.x[rows], self.y[rows], self.units[rows])


@dataclass(frozen=True, eq=False)
class Outcome:
    """A target beside the features that may explain it.

    Attributes:
        inputs: The places of those features in `samples`.
        classes: Their labels, commonest first. There are none if the target is a number.
        is_constant: Whether the synthetic rows have one outcome, which chance may explain.
    """

    samples: Samples
    inputs: list[int]
    encoder: Encoder
    classes: list[str]
    real: OutcomeRows
    synthetic: OutcomeRows
    holdout: OutcomeRows | None
    is_constant: bool


@shared
async def outcome_of(scope: Scope, target: MatchedColumn) -> Outcome:
    """Prepare a target for modelling, or raise `Undefined` with the reason."""
    samples, place = await locate(scope, target)
    name, values = quote(target.name), samples.real.columns[place]
    sides = [side for side in (samples.real, samples.synthetic, samples.holdout) if side]
    where = "the real rows that were sampled" if is_sampled(samples.real) else "the real data"
    if values.n_unique() < 2:
        state = "is always missing" if values.null_count() else "has only one value"
        raise Undefined("real", f"{name} {state} in {where}, so there is nothing to predict.")
    classes: list[str] = []
    if target.spec.continuous and values.drop_nulls().n_unique() > 2:
        numbers = _rescaled([side.columns[place] for side in sides])
        ys = capped(list(map(Numbers.fit(numbers[0]).codes, numbers)))
    else:
        classes, ys = await _classes(samples, place, sides)
    inputs = [at for at in range(len(samples.features)) if at != place]
    if not inputs:
        raise Undefined("neither", f"There is no other column to predict {name} from.")
    continuous = [samples.features[at].continuous for at in inputs]
    encoder = Encoder([samples.real.columns[at] for at in inputs], continuous)
    real, synthetic, *holdout = (
        _rows(encoder.for_trees([side.columns[at] for at in inputs]), y, side.units)
        for side, y in zip(sides, ys, strict=True)
    )
    _require_variety(name, real, synthetic, samples, place)
    constant = samples.synthetic.columns[place].gather(synthetic.places).n_unique() == 1
    held_out = next(iter(holdout), None)
    return Outcome(samples, inputs, encoder, classes, real, synthetic, held_out, constant)


def _rescaled(sides: list[pl.Series]) -> list[pl.Series]:
    """Bring extreme numbers to where floats can tell them apart and square them."""
    largest = np.nanmax(np.abs(finite_floats(sides[0])), initial=0)
    if largest > 2**52 and all(side.dtype.is_integer() for side in sides):
        wide = [side.cast(pl.Int128, strict=False) for side in sides]
        least = wide[0].drop_nulls().sort().head(1)
        return [(side - least).cast(pl.Float64) for side in wide] if len(least) else sides
    if 0 < largest < 1e-100:
        return [side.cast(pl.Float64) * 1e200 for side in sides]
    return sides


async def _classes(
    samples: Samples, place: int, sides: list[SampledSide]
) -> tuple[list[str], list[Array]]:
    """Number the commonest classes and pool the rest. A blank is a class only beside one value."""
    parts, values = await partition_of(samples, place, False), samples.real.columns[place]
    name = quote(samples.features[place].name)
    too_few = f"{name} has no two classes with {FEWEST_IN_CLASS} real rows each to model."
    if parts is None:
        raise Undefined("real", too_few)
    pool, blank = len(parts.names) - 2, len(parts.names) - 1
    homes = np.arange(len(parts.names))
    codes = [parts.codes(side.columns[place]) for side in sides]
    # Classes chosen by the real counts alone would be rarer in fresh real data too.
    together = np.bincount(np.concatenate(codes[:2]), minlength=len(homes))[:pool]
    homes[np.lexsort((np.array(parts.names[:pool]), -together))[MOST_CLASSES - 1 :]] = pool
    codes = [homes[each] for each in codes]
    counts = np.bincount(codes[0], minlength=len(homes))
    counts[blank] *= values.drop_nulls().n_unique() == 1
    kept = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= FEWEST_IN_CLASS)]
    if len(kept) < 2:
        raise Undefined("real", too_few)
    numbers = np.full(len(homes), np.nan)
    numbers[kept] = np.arange(len(kept))
    return list(map(parts.label, kept.tolist())), [numbers[each] for each in codes]


def _rows(x: Array, y: Array, units: Array) -> OutcomeRows:
    places = np.flatnonzero(~np.isnan(y))
    _, first, unit = np.unique(units[places], return_index=True, return_inverse=True)
    ranks = first.argsort().argsort()[unit]
    return OutcomeRows(places, x[places], y[places], ranks)[ranks.argsort(kind="stable")]


def _require_variety(
    name: str, real: OutcomeRows, synthetic: OutcomeRows, samples: Samples, place: int
) -> None:
    """Stop unless both sides can be modelled. Blame the synthetic one only beyond chance."""
    values = samples.synthetic.columns[place].gather(synthetic.places)
    if len(real) >= FEWEST_ROWS and values.n_unique() < 2:
        others = real.units[real.y != synthetic.y[0]] if len(synthetic) else real.units
        sides = (real, synthetic) if len(synthetic) else (samples.real, samples.synthetic)
        n, m = (len(np.unique(side.units)) for side in sides)
        if rates_differ(len(np.unique(others)), n, 0, m, 1e-4):
            state = "only one of its real outcomes" if len(synthetic) else "no usable value"
            where = "sample" if is_sampled(samples.synthetic) else "data"
            message = f"{name} has {state} in the synthetic {where}, so no model can learn it."
            raise Undefined("synthetic", message)
    for side, rows in (("real", real), ("synthetic", synthetic)):
        units = len(np.unique(rows.units))
        if units < FEWEST_ROWS:
            found = counted(units, f"independent {side} row")
            message = f"{name} is known for {found}, and a model needs {FEWEST_ROWS}."
            raise Undefined("neither", message)


def capped(sides: list[Array]) -> list[Array]:
    """Cap each side's numbers at the tails of the first, unless nothing would then vary."""
    present = sides[0][~np.isnan(sides[0])]
    if not len(present):
        return sides
    low, high = np.quantile(present, [TAIL, 1 - TAIL])
    return [side.clip(low, high) for side in sides] if low < high else sides


def is_sampled(side: SampledSide) -> bool:
    """Tell whether a side's sample leaves rows out."""
    return len(side) < side.total
