"""The kinds of metric in which a model guesses real rows' sensitive values from their keys."""

import math
from typing import Any, ClassVar

import numpy as np

from synthcheck.checks.score import Score, require_values
from synthcheck.checks.utility.encoder import Encoder
from synthcheck.columns.column import Array
from synthcheck.dataset.database import MatchedColumn
from synthcheck.errors import InputTypeError
from synthcheck.single_table.base import (
    SingleTableMetric,
    named_columns,
    open_one_table,
    require_same_columns,
    setting,
    unjudged,
)
from synthcheck.single_table.learning.matrices import in_own_units
from synthcheck.single_table.learning.rows import keep, rows_of
from synthcheck.single_table.privacy.loss import InverseCDFDistance, fitted, measured
from synthcheck.wording import percent, quote

NO_GUESS = -1


class Attacker:
    """Learns from the synthetic rows how sensitive values follow from keys."""

    def guess(self, keys: Array, secrets: Array, asked: Array) -> Array:
        """Give a row of sensitive values for each row of keys that is `asked`.

        Categories are numbered from 0, and one that `keys` lacks comes after all of those. A row
        of `NO_GUESS` declines to guess.
        """
        raise NotImplementedError


class AttackMetric(SingleTableMetric):
    """A metric with an attacker, `MODEL`, who knows `key_fields` and wants `sensitive_fields`."""

    area = "privacy"
    MODEL: ClassVar[type[Attacker]]
    MODEL_KWARGS: ClassVar[dict[str, Any]] = {}

    @classmethod
    def attack(cls, settings: Any, keys: Array, secrets: Array, asked: Array) -> Array:
        """Have the attacker guess, once for each distinct row that is asked."""
        try:
            attacker = cls.MODEL(**cls.MODEL_KWARGS if settings is None else settings)
        except TypeError as error:
            raise InputTypeError(f"model_kwargs do not suit {cls.__name__}: {error}.") from None
        distinct, places = np.unique(asked, axis=0, return_inverse=True)
        return attacker.guess(keys, secrets, distinct)[places.ravel()]


async def _open(
    sides: tuple[Any, Any], metadata: Any, table_name: str | None, **fields: Any
) -> list[list[MatchedColumn]]:
    table = await open_one_table(*sides, metadata, table_name)
    require_same_columns(table)
    named = [named_columns(table, n, setting(metadata, n, given)) for n, given in fields.items()]
    require_values(table.real_rows, table.synthetic_rows)
    return named


class CategoricalPrivacyMetric(AttackMetric):
    """The share of real rows for which a guess at the sensitive values is not wholly right.

    The best score is 1. Every value is a category, and so is a missing one.
    """

    @classmethod
    async def score(
        cls,
        real_data: Any,
        synthetic_data: Any,
        metadata: Any = None,
        table_name: str | None = None,
        key_fields: Any = None,
        sensitive_fields: Any = None,
        model_kwargs: dict[str, Any] | None = None,
    ) -> Score:
        fields = {"key_fields": key_fields, "sensitive_fields": sensitive_fields}
        keys, secrets = await _open((real_data, synthetic_data), metadata, table_name, **fields)
        hits = await cls.hits(keys + secrets, len(keys), model_kwargs)
        return unjudged(
            1 - hits, f"A guess from the synthetic data is right {percent(hits)} of the time."
        )

    @classmethod
    async def hits(cls, columns: list[MatchedColumn], known: int, settings: Any) -> float:
        """Give the share of right guesses. The first `known` columns are the keys."""
        sides = await rows_of(columns)
        encoder = Encoder(sides[1], [False] * len(columns), len(sides[1][0]))
        real, synthetic = (encoder.for_trees(side).astype(np.int64) for side in sides)
        guesses = cls.attack(settings, synthetic[:, :known], synthetic[:, known:], real[:, :known])
        return float((guesses == real[:, known:]).all(axis=1).mean())


class NumericalPrivacyMetric(AttackMetric):
    """The mean loss of a guess at the real rows' sensitive numbers. Higher is safer.

    The default `loss_function` is `InverseCDFDistance`. A missing key counts as the synthetic
    mean, and a row that lacks a sensitive value is left out.
    """

    max_value = math.inf
    LOSS_FUNCTION: ClassVar[Any] = InverseCDFDistance
    LOSS_FUNCTION_KWARGS: ClassVar[dict[str, Any]] = {"p": 2}

    @classmethod
    async def score(
        cls,
        real_data: Any,
        synthetic_data: Any,
        metadata: Any = None,
        table_name: str | None = None,
        key_fields: Any = None,
        sensitive_fields: Any = None,
        model_kwargs: dict[str, Any] | None = None,
        loss_function: Any = None,
        loss_function_kwargs: dict[str, Any] | None = None,
    ) -> Score:
        fields = {"key_fields": key_fields, "sensitive_fields": sensitive_fields}
        keys, secrets = await _open((real_data, synthetic_data), metadata, table_name, **fields)
        for column in keys + secrets:
            if not column.spec.continuous:
                raise InputTypeError(f"{cls.__name__} needs numbers in {quote(column.name)}.")
        known = len(keys)
        real, synthetic = (
            keep(side, np.isnan(in_own_units(side[known:])).sum(axis=1) == 0)
            for side in await rows_of(keys + secrets)
        )
        require_values(len(real[0]), len(synthetic[0]))
        asked, taught = (in_own_units(s[:known], synthetic[:known]) for s in (real, synthetic))
        truth = in_own_units(real[known:])
        guesses = cls.attack(model_kwargs, taught, in_own_units(synthetic[known:]), asked)
        settings = loss_function_kwargs
        loss = (loss_function or cls.LOSS_FUNCTION)(
            **cls.LOSS_FUNCTION_KWARGS if settings is None else settings
        )
        fitted(loss, truth, [column.name for column in secrets])
        mean = float(measured(loss, guesses, truth).mean())
        return unjudged(mean, f"A guess from the synthetic data has a mean loss of {mean:.3g}.")
