"""The kinds of metric that compare a database."""

import math
from collections import Counter
from collections.abc import Awaitable, Callable
from statistics import fmean
from typing import Any, ClassVar

from synthcheck.base import BaseMetric
from synthcheck.errors import InputError
from synthcheck.findings.checks import attempt
from synthcheck.findings.diagnosis import Score
from synthcheck.single_table.averages import Average
from synthcheck.single_table.base import open_tables
from synthcheck.summaries.base import gather


class MultiTableMetric(BaseMetric):
    """A metric of a database: dicts of tables, or folders."""


class DatabaseAverage(Average, MultiTableMetric):
    """An average over the columns or pairs of all tables together."""

    @classmethod
    async def score(
        cls, real_data: Any, synthetic_data: Any, metadata: Any = None, **options: Any
    ) -> Score:
        tables = (await open_tables(real_data, synthetic_data, metadata)).tables
        parts = await gather(cls.parts(table, options) for table in tables.values())
        pooled = [part for table in parts for part in table.values()]
        breakdowns = map(cls.breakdown, tables.values(), parts)
        return Score(cls.mean(pooled), dict(zip(tables, breakdowns, strict=True)))


class RelationshipAverage(MultiTableMetric):
    """The mean of `measure`, which takes a real and a synthetic link, over the relationships.

    The breakdown's keys are `(parent, child)`, with the foreign key as a third part where several
    relationships join the same two tables.
    """

    measure: ClassVar[Callable[..., Awaitable[Score]]]

    @classmethod
    async def score(
        cls, real_data: Any, synthetic_data: Any, metadata: Any = None, *args: Any, **options: Any
    ) -> Score:
        if metadata is None:
            raise InputError(f"{cls.__name__} needs metadata, which lists the relationships.")
        database = await open_tables(real_data, synthetic_data, metadata)
        links = database.metadata.relationships
        if database.extra or any(table.absent for table in database.tables.values()):
            raise InputError("The real and the synthetic data must have the same tables.")
        outcomes = await gather(
            attempt(cls.measure(*database.links(link), *args, **options)) for link in links
        )
        ends = Counter((link.parent, link.child) for link in links)
        parts: dict[Any, Any] = {}
        for link, outcome in zip(links, outcomes, strict=True):
            label: tuple[Any, ...] = (link.parent, link.child)
            if ends[link.parent, link.child] > 1:
                label += (link.child_key if link.child_key[1:] else link.child_key[0],)
            parts[label] = {"score": outcome.score.value} | outcome.score.breakdown
        if not parts:
            return Score(math.nan, {"score": math.nan})
        return Score(fmean(part["score"] for part in parts.values()), parts)

    @classmethod
    def compute_breakdown(cls, *args: Any, **options: Any) -> dict[Any, Any]:
        """Give the breakdown of each relationship."""
        return cls._direct(*args, **options).breakdown
