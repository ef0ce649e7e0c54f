"""The kinds of metric that compare a database."""

import math
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any, ClassVar

from synthcheck.base import BaseMetric
from synthcheck.checks.score import Score, Undefined, attempt
from synthcheck.dataset.binding import open_tables
from synthcheck.dataset.database import Database
from synthcheck.errors import InputError
from synthcheck.metadata import Relationship, parse_metadata
from synthcheck.single_table.averages import Average, Part, breakdown_of, mean_of
from synthcheck.summaries.base import gather
from synthcheck.wording import listed, quote


class MultiTableMetric(BaseMetric):
    """A metric of a database: dicts of tables, or folders."""


async def open_matching(real_data: Any, synthetic_data: Any, metadata: Any) -> Database:
    """Open a database for a metric that needs the same tables and columns on both sides."""
    database = await open_tables(real_data, synthetic_data, metadata)
    if mismatches := database.mismatches():
        raise InputError(" ".join(mismatches))
    return database


class DatabaseAverage(Average, MultiTableMetric):
    """An average over the columns or pairs of all tables together."""

    @classmethod
    async def score(
        cls, real_data: Any, synthetic_data: Any, metadata: Any = None, **options: Any
    ) -> Score:
        database = await open_tables(real_data, synthetic_data, metadata)
        tables = database.tables
        parts = await gather(cls.parts(table, options, f"{n}.") for n, table in tables.items())
        breakdown = dict(
            zip(tables, map(cls.breakdown, tables.values(), parts, strict=True), strict=True)
        )
        return cls.mean([part for some in parts for part in some], breakdown, database.private)


class RelationshipAverage(MultiTableMetric):
    """The mean of `measure`, which takes a real and a synthetic link, over the relationships.

    The breakdown's keys are `(parent, child)`, with the foreign key as a third part where several
    relationships join the same two tables.
    """

    measure: ClassVar[Callable[..., Awaitable[Score]]]
    by_parts = True

    @classmethod
    async def score(
        cls, real_data: Any, synthetic_data: Any, metadata: Any = None, *args: Any, **options: Any
    ) -> Score:
        if metadata is None:
            raise InputError(f"{cls.__name__} needs metadata, which lists the relationships.")
        described = parse_metadata(metadata, links_only=True)
        database = await open_tables(real_data, synthetic_data, described)
        links = database.metadata.relationships
        if database.extra or any(table.absent for table in database.tables.values()):
            raise InputError("The real and the synthetic data must have the same tables.")
        if not links:
            raise Undefined(
                "real", "The metadata lists no relationships.", None, {"score": math.nan}
            )
        ends = Counter((link.parent, link.child) for link in links)

        async def part(link: Relationship) -> Part:
            key: tuple[Any, ...] = (link.parent, link.child)
            if ends[link.parent, link.child] > 1:
                key += (link.child_key if link.child_key[1:] else link.child_key[0],)
            name = listed(quote(f"{link.child}.{column}") for column in link.child_key)
            measured = cls.measure(*database.links(link), *args, **options)
            return Part(key, name, await attempt(measured))

        parts = await gather(map(part, links))
        score = mean_of(parts, breakdown_of(parts), cls.area, database.private)
        for each in parts:  # As in SDMetrics, one relationship without a score leaves no mean.
            if each.score.undefined is not None and math.isnan(each.score.value):
                reason = f"In {each.name}: {each.score.undefined.reason}"
                raise Undefined("real", reason, None, score.breakdown)
        return score
