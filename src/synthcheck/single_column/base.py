"""The kinds of metric that compare one column."""

from collections.abc import Awaitable, Callable
from typing import Any, ClassVar

from synthcheck.base import BaseMetric
from synthcheck.checks.score import Score
from synthcheck.columns.table import Fields
from synthcheck.dataset.resolve import as_continuous, as_discrete, flat_kinds
from synthcheck.sources.opening import open_column


class SingleColumnMetric(BaseMetric):
    """A metric of one column. `measure` takes the real and the synthetic field, then options."""

    continuous: ClassVar[bool] = False
    measure: ClassVar[Callable[..., Awaitable[Score]]]

    @classmethod
    async def score(cls, real_data: Any, synthetic_data: Any, *args: Any, **options: Any) -> Score:
        stored = (
            open_column(real_data, "the real data"),
            open_column(synthetic_data, "the synthetic data"),
        )
        return await cls.measure(*await cls.read(stored), *args, **options)

    @classmethod
    async def read(cls, stored: Fields) -> Fields:
        """Bring the two stored columns to the form that `measure` takes."""
        return (await (as_continuous(stored) if cls.continuous else as_discrete(stored))).fields


class AsStored(SingleColumnMetric):
    """A metric that looks at how cells are written, so that it reads them in its own way."""

    @classmethod
    async def read(cls, stored: Fields) -> Fields:
        await flat_kinds(stored)
        return stored
