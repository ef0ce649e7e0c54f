"""A yes-or-no outcome in training, synthetic and validation rows, and XGBoost to predict it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from synthcheck.checks.score import require_values
from synthcheck.checks.utility.encoder import Categories, Encoder
from synthcheck.columns.coding import positions
from synthcheck.columns.column import Array
from synthcheck.dataset.database import MatchedColumn, MatchedTable
from synthcheck.dataset.resolve import resolve_types
from synthcheck.errors import InputError, InputTypeError, MissingExtraError
from synthcheck.single_table.base import (
    named_columns,
    open_one_table,
    require_same_columns,
    with_validation,
)
from synthcheck.single_table.learning.rows import Columns, features, shuffled, stack
from synthcheck.sources.opening import open_columns
from synthcheck.summaries.base import gather
from synthcheck.wording import quote

TREES = 100


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows to learn from or to test on. `marks` has a line of booleans for each label asked for.

    The first label is the outcome. The marks of any others are also among the features.
    """

    features: Array
    kinds: list[str]
    marks: Array

    @property
    def outcome(self) -> Array:
        """Whether each row has the first label."""
        return self.marks[0]

    def __add__(self, other: Examples) -> Examples:
        rows = np.vstack([self.features, other.features])
        return Examples(rows, self.kinds, np.hstack([self.marks, other.marks]))


def check_classifier(classifier: Any) -> None:
    """Refuse any classifier but XGBoost, and say how to get that if it is missing."""
    if classifier is not None and not isinstance(classifier, str):
        raise InputTypeError("classifier must be text.")
    if str(classifier).lower() != "xgboost":
        raise InputError("classifier must be 'XGBoost'.")
    try:
        import xgboost  # noqa: F401
    except ImportError as error:
        raise MissingExtraError(
            "This metric needs XGBoost. Install it with: pip install 'synthcheck[xgboost]'"
        ) from error


async def open_examples(
    sides: tuple[Any, Any, Any], metadata: Any, table_name: str | None, **labels: tuple[Any, Any]
) -> list[Examples]:
    """Read the training, synthetic and validation rows.

    Each of `labels` is the option that names a column, with that name and a value of the column.
    """
    table = await open_one_table(*sides[:2], metadata, table_name)
    require_same_columns(table)
    table = await with_validation(table, sides[2])
    marked = [_one_column(table, option, name) for option, (name, _) in labels.items()]
    if not marked[0].spec.discrete and metadata is not None:
        raise InputError(f"The sdtype of {quote(marked[0].name)} must be categorical or boolean.")
    require_values(table.real_rows, table.synthetic_rows, InputError)
    others = [column for column in features(table, marked[0]) if column not in marked]
    values = [value for _, value in labels.values()]
    read = await gather(
        map(_read, marked + others, [[v] for v in values] + [[]] * len(others), strict=True)
    )
    rows = await gather(shuffled(tuple(fields[side] for fields in read)) for side in range(3))
    wanted = await gather(shuffled(fields[3:]) for fields in read[: len(marked)])
    marks = [
        np.array([positions(side[n], label) == 0 for n, (label,) in enumerate(wanted)])
        for side in rows
    ]
    for side, name in ((0, "training"), (2, "validation")):
        for column, found in zip(marked, marks[side], strict=True):
            if not found.any():
                raise InputError(
                    f"No real {name} row has the value given for {quote(column.name)}."
                )
    named = dict(enumerate(marked[1:] + others))
    order = sorted(named, key=lambda place: str(named[place].name))
    cells = [[*map(pl.Series, m[1:]), *s[len(marked) :]] for m, s in zip(marks, rows, strict=True)]
    continuous = [named[place].spec.continuous or named[place] in marked for place in order]
    return _encoded([[side[place] for place in order] for side in cells], continuous, marks)


def _one_column(table: MatchedTable, option: str, name: Any) -> MatchedColumn:
    if not isinstance(name, str):
        raise InputTypeError(f"{option} must be text.")
    return named_columns(table, option, name)[0]


async def _read(column: MatchedColumn, values: list[Any]) -> Any:
    """Give the three sides in one type, and after them any values, read as its cells are."""
    assert column.holdout is not None
    given = open_columns(values, "the value given") if values else ()
    stored = (column.real, column.synthetic, column.holdout, *given)
    return (await resolve_types(stored, column.spec, column.markers)).fields


def _encoded(sides: list[Columns], continuous: list[bool], marks: list[Array]) -> list[Examples]:
    every = stack(*sides)
    encoder = Encoder(every, continuous, len(every[0]))
    # XGBoost breaks ties between splits by code, so categories are numbered as pandas would.
    encoder.parts = [
        Categories(part.levels.drop_nulls().sort()) if isinstance(part, Categories) else part
        for part in encoder.parts
    ]
    kinds = ["q" if is_number else "c" for is_number in continuous]

    def examples(side: Columns, marked: Array) -> Examples:
        cells = encoder.for_trees(side).astype(np.float32)
        cells[np.column_stack([values.is_null().to_numpy() for values in side])] = np.nan
        return Examples(cells, kinds, marked)

    return list(map(examples, sides, marks, strict=True))


def chances(training: Examples, *asked: Examples) -> list[Array]:
    """Fit XGBoost with its defaults, and give the chance of the outcome for each row asked."""
    import xgboost

    if training.outcome.all():
        return [np.ones(len(rows.outcome)) for rows in asked]
    known = xgboost.QuantileDMatrix(
        training.features, training.outcome, feature_types=training.kinds, enable_categorical=True
    )
    # Unlike XGBClassifier, a bare booster keeps its predictions for the training rows.
    model = xgboost.Booster({"objective": "binary:logistic", "seed": 0}, [known])
    for tree in range(TREES):
        model.update(known, tree)
    return [
        model.predict(known) if rows is training else model.inplace_predict(rows.features)
        for rows in asked
    ]


@dataclass(frozen=True)
class Confusion:
    """How many predictions of each kind were right and wrong."""

    true_positive: int
    false_positive: int
    true_negative: int
    false_negative: int

    @classmethod
    def of(cls, truth: Array, predicted: Array) -> Confusion:
        """Count, from two arrays of booleans."""
        counts = np.bincount(2 * predicted + (truth != predicted), minlength=4).tolist()
        return cls(*counts[2:], *counts[:2])

    @property
    def precision(self) -> float:
        """The share of positive predictions that are right; 0 if there are none."""
        return self.true_positive / max(self.true_positive + self.false_positive, 1)

    @property
    def recall(self) -> float:
        """The share of positive rows that are found."""
        return self.true_positive / max(self.true_positive + self.false_negative, 1)

    @property
    def false_alarms(self) -> float:
        """The share of negative rows that are taken for positive."""
        return self.false_positive / max(self.false_positive + self.true_negative, 1)
