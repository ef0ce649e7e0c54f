"""The mean of a column or pair metric over a table or a database."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, ClassVar

from synthcheck.base import BaseMetric
from synthcheck.checks.score import Context, Score, attempt, judged, mean
from synthcheck.column_pairs.base import ColumnPairsMetric
from synthcheck.columns.table import Table
from synthcheck.dataset.database import MatchedColumn, MatchedTable
from synthcheck.errors import IncomputableMetricError
from synthcheck.metadata.model import CONTINUOUS, DISCRETE
from synthcheck.results import Check
from synthcheck.results.check import STATUSES
from synthcheck.single_column.base import SingleColumnMetric
from synthcheck.single_table.base import SingleTableMetric
from synthcheck.summaries.base import gather
from synthcheck.wording import counted, listed, quote

Metric = type[SingleColumnMetric] | type[ColumnPairsMetric]
PARTS_NAMED = 5


@dataclass(frozen=True)
class Part:
    """A score, its key in the breakdown, and its name in a sentence."""

    key: Any
    name: str
    score: Score


def breakdown_of(parts: Iterable[Part]) -> dict[Any, dict[str, Any]]:
    """Give each part's own breakdown."""
    return {p.key: {"score": p.score.value} | p.score.breakdown for p in parts}


def mean_of(
    parts: list[Part], breakdown: dict[Any, Any], area: str, private: tuple[Table, ...]
) -> Score:
    """Average some parts. The explanation has the worst part's status, and names the worst few."""

    async def explain(context: Context) -> Check:
        each = replace(context, checks=context.checks * len(parts), private=private)
        found = await gather(part.score.judge(each, area) for part in parts)
        ranked = sorted(
            zip(parts, found, strict=True),
            key=lambda pair: (STATUSES.index(pair[1].status), -pair[1].severity),
        )
        findings = [pair for pair in ranked if pair[1].status in ("fail", "warn")]
        sentences = [f"In {p.name}: {d.message}" for p, d in (findings or ranked)[:PARTS_NAMED]]
        if rest := len(findings or ranked) - len(sentences):
            more = counted(rest, "smaller finding" if findings else "other part")
            sentences.append(f"Not listed: {more}.")
        expected = [d.expected for d in found if d.expected is not None]
        failed = [d.failed_rows for d in found if d.failed_rows is not None]
        return judged(
            ranked[0][1].status,
            " ".join(sentences),
            ranked[0][1].severity,
            fmean(expected) if expected else None,
            failed_rows=sum(failed) if failed else None,
            advice=ranked[0][1].advice,
        )

    return Score(mean(part.score.value for part in parts), breakdown, explain)


class Average(BaseMetric):
    """The mean of `part` over the columns or pairs that suit it, keys and PII aside.

    The best score is 1. A part that the synthetic data makes undefined counts as 0, and one that
    the real data makes undefined is left out.
    """

    part: ClassVar[Metric]
    sdtypes: ClassVar[frozenset[str]]
    by_parts = True

    @classmethod
    def over[A: Average](
        cls: type[A], part: Metric, sdtypes: frozenset[str] | None = None
    ) -> type[A]:
        """Make the average of a metric."""
        sdtypes = sdtypes or (CONTINUOUS if part.continuous else DISCRETE)
        module = cls.__module__.rpartition(".")[0]
        doc = f"The mean of {part.__name__} over the columns that suit it. The best score is 1."
        attributes = {"part": part, "sdtypes": sdtypes, "name": part.name, "area": part.area}
        return type(part.__name__, (cls,), attributes | {"__module__": module, "__doc__": doc})

    @classmethod
    async def parts(
        cls, table: MatchedTable, options: dict[str, Any], prefix: str = ""
    ) -> list[Part]:
        """Measure each column or pair of a table. Its name in a sentence starts with `prefix`."""

        async def part(group: tuple[MatchedColumn, ...]) -> Part:
            names = [column.name for column in group]
            key = tuple(sorted(names, key=str)) if names[1:] else names[0]
            name = listed(quote(f"{prefix}{name}") for name in names)
            return Part(key, name, await attempt(cls._measure(group, options)))

        return await gather(map(part, cls._groups(table)))

    @classmethod
    def breakdown(cls, table: MatchedTable, parts: list[Part]) -> dict[Any, Any]:
        """List the parts. For a column metric, the columns that do not suit it have NaN."""
        names = () if issubclass(cls.part, ColumnPairsMetric) else table.columns
        return {name: {"score": math.nan} for name in names} | breakdown_of(parts)

    @classmethod
    def mean(
        cls, parts: list[Part], breakdown: dict[Any, Any], private: tuple[Table, ...]
    ) -> Score:
        """Average the parts that have a score."""
        if not parts:
            raise IncomputableMetricError(
                f"No {' or '.join(sorted(cls.sdtypes))} columns suit {cls.__name__}."
            )
        return mean_of(parts, breakdown, cls.area, private)

    @classmethod
    def _groups(cls, table: MatchedTable) -> Iterator[tuple[MatchedColumn, ...]]:
        columns = [c for c in table.modelled() if c.spec.sdtype in cls.sdtypes]
        return itertools.combinations(columns, 2 if issubclass(cls.part, ColumnPairsMetric) else 1)

    @classmethod
    async def _measure(cls, columns: tuple[MatchedColumn, ...], options: dict[str, Any]) -> Score:
        if len(columns) == 1:
            return await cls.part.measure(*await columns[0].read(), **options)
        return await cls.part.measure(*await gather(c.variable() for c in columns), **options)


class TableAverage(Average, SingleTableMetric):
    """An average over one table."""

    @classmethod
    async def measure(cls, table: MatchedTable, **options: Any) -> Score:
        parts = await cls.parts(table, options)
        return cls.mean(parts, cls.breakdown(table, parts), (table.real,))
