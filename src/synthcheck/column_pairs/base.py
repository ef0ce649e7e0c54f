"""The kinds of metric that compare two columns, and how their arguments are opened."""

from collections.abc import Awaitable, Callable, Collection
from typing import Any, ClassVar

from synthcheck.base import BaseMetric
from synthcheck.checks.score import Score
from synthcheck.columns.table import Fields
from synthcheck.dataset.database import StoredLink
from synthcheck.dataset.names import distinct_names, match_names
from synthcheck.dataset.resolve import as_continuous, as_discrete, as_key
from synthcheck.errors import InputError
from synthcheck.metadata import Name
from synthcheck.sources.opening import open_columns, open_side_by_side, open_table
from synthcheck.summaries.base import gather
from synthcheck.summaries.pairs.pair import Variable
from synthcheck.wording import quote

SIDES = ("the real data", "the synthetic data")


class ColumnPairsMetric(BaseMetric):
    """A metric of two columns of a table. `measure` takes two variables, then options."""

    continuous: ClassVar[bool] = False
    measure: ClassVar[Callable[..., Awaitable[Score]]]

    @classmethod
    async def score(cls, real_data: Any, synthetic_data: Any, *args: Any, **options: Any) -> Score:
        variables = await open_pair(real_data, synthetic_data, cls.continuous)
        return await cls.measure(*variables, *args, **options)


async def open_pair(
    real_data: Any, synthetic_data: Any, continuous: bool | Collection[Name]
) -> list[Variable]:
    """Read the first two real columns, and the synthetic ones of the same names."""
    real, synthetic = map(open_table, (real_data, synthetic_data), SIDES, strict=True)
    names = distinct_names(real.names)[:2]
    if len(names) < 2 or (
        continuous is not True and max(len(real.names), len(synthetic.names)) > 2
    ):
        raise InputError("This metric takes tables of two columns.")
    places = match_names(names, distinct_names(synthetic.names))
    for name in [*names, *(() if isinstance(continuous, bool) else continuous)]:
        if name not in places:
            raise InputError(f"The column {quote(name)} must be in both tables.")

    async def read(position: int, name: Name) -> Variable:
        stored = real.field(position), synthetic.field(places[name])
        numeric = continuous if isinstance(continuous, bool) else name in continuous
        first, second = (await (as_continuous(stored) if numeric else as_discrete(stored))).fields
        return Variable(first, second, numeric)

    return await gather(map(read, range(2), names, strict=True))


def _two(data: Any, side: str, parts: str) -> tuple[Any, Any]:
    if not isinstance(data, tuple | list) or len(data) != 2:
        raise InputError(f"Pass {side} as a tuple of two columns: ({parts}).")
    return data[0], data[1]


class LinkMetric(ColumnPairsMetric):
    """A metric of a relationship. Each side is `(parent keys, foreign keys)`, columns or tables."""

    @classmethod
    async def score(cls, real_data: Any, synthetic_data: Any, *args: Any, **options: Any) -> Score:
        links = []
        for data, side in zip((real_data, synthetic_data), SIDES, strict=True):
            parent, child = (
                open_columns(part, side) for part in _two(data, side, "parent keys, foreign keys")
            )
            if len(parent) != len(child):
                raise InputError(f"The two keys of {side} must have the same number of columns.")
            links.append(StoredLink(parent, child))
        return await cls.measure(*links, *args, **options)


def _open_sequences(data: Any, side: str) -> Fields:
    if hasattr(type(data), "columns") and len(fields := open_columns(data, side)) == 2:
        return fields
    return open_side_by_side(_two(data, side, "sequence keys, values"), side)


class SequenceMetric(ColumnPairsMetric):
    """A metric of values in sequences. Each side is `(keys, values)`, or a table of those two."""

    @classmethod
    async def score(cls, real_data: Any, synthetic_data: Any, *args: Any, **options: Any) -> Score:
        real, synthetic = map(_open_sequences, (real_data, synthetic_data), SIDES, strict=True)
        keys: list[Fields] = await gather(as_key(side[:1]) for side in (real, synthetic))
        values = (await as_continuous((real[1], synthetic[1]))).fields
        return await cls.measure(*zip(keys, values, strict=True), *args, **options)
