"""What a check is, with a base class for each kind of subject."""

import itertools
import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

from synthcheck.checks.clusters import Clusters
from synthcheck.checks.score import Absent, Cause, Context, Score, attempt, mean
from synthcheck.checks.significance import MATERIAL_SHARE
from synthcheck.dataset.database import Database, MatchedColumn
from synthcheck.metadata import Relationship
from synthcheck.results import Check
from synthcheck.results.plots import Plot
from synthcheck.summaries.base import gather
from synthcheck.summaries.pairs.pair import Variable
from synthcheck.wording import quote


class Group(StrEnum):
    """Checks that are listed together, in this order. The first eight are SDMetrics' properties."""

    DATA_VALIDITY = "Data Validity"
    DATA_STRUCTURE = "Data Structure"
    RELATIONSHIP_VALIDITY = "Relationship Validity"
    CONSTRAINT_VALIDITY = "Constraint Validity"
    COLUMN_SHAPES = "Column Shapes"
    COLUMN_PAIR_TRENDS = "Column Pair Trends"
    CARDINALITY = "Cardinality"
    INTERTABLE_TRENDS = "Intertable Trends"
    VARIETY = "Variety"
    SEQUENCES = "Sequences"
    DECLARED_CONSTRAINTS = "Declared Constraints"
    LEARNED_RULES = "Learned Rules"
    SEQUENCE_RULES = "Rules of Sequences"
    COPIED_ROWS = "Copied Rows"
    PERSONAL_IDENTIFIERS = "Personal Identifiers"
    ATTACKS = "Attacks"
    DETECTION = "Detection"
    ANALYSES = "Models and Analyses"


@dataclass(frozen=True, eq=False)
class Scope:
    """The data to check, and the options that decide which checks apply.

    Attributes:
        thorough: Also run the checks that are part of no score, and prepare to explain all.
        constraints: The declared constraints, as dicts.
        fail_under: The least scores that the user requires, by area.
        waived_columns: Gives the names of a table's columns that are waived for a metric.
        targets: The outcomes that the user will predict or explain.
        groups: The columns whose groups must each be served well.
        known: The columns that the user says an outsider may know.
        sensitive: The columns that the user says an outsider must not learn.
    """

    database: Database
    areas: tuple[str, ...]
    thorough: bool = False
    constraints: tuple[Any, ...] = ()
    waived_columns: Callable[[str, str], Collection[str | None]] = lambda table, metric: ()
    fail_under: Mapping[str, float] = field(default_factory=dict)
    real_correlation_threshold: float = 0.5
    real_association_threshold: float = 0.3
    targets: tuple[MatchedColumn, ...] = ()
    groups: tuple[MatchedColumn, ...] = ()
    known: tuple[MatchedColumn, ...] = ()
    sensitive: tuple[MatchedColumn, ...] = ()

    @cached_property
    def lacks_nothing(self) -> bool:
        """Whether the synthetic data has every table and column, and rows in each."""
        return all(
            table.synthetic_rows
            and not table.absent
            and not any(c.absent for c in table.columns.values())
            for table in self.database.tables.values()
        )

    @cached_property
    def places(self) -> dict[object, int]:
        """The position of each table, column and relationship among its kind."""
        tables, links = self.database.tables, self.database.metadata.relationships
        kinds = tables, links, *(table.columns.values() for table in tables.values())
        return {item: place for kind in kinds for place, item in enumerate(kind)}


class BaseCheck:
    """A kind of check. An instance is that check on one subject.

    Attributes:
        metric: Its name in results and waivers; by default that of the class.
        group: Where it is listed. A scored check is averaged with the others of its group.
        area: The area that it counts for, which is the name of its package.
        cause: The cause of its findings, unless one names another.
        question: What it asks, in words for someone who is no statistician.
        picture: How the page draws offending rows: in their `distribution`, or as a `share`.
        unchecked: What it looks for, if that must be listed beside the verdict when it cannot run.
        scored: Whether it is part of its area's score.
        asked: How many of a result's columns say what was asked, if the others are what it found.
        least_change: The smallest change of its score from one run to the next that matters.
        link: The relationship that it is about, if any.
    """

    metric: ClassVar[str]
    area: ClassVar[str]
    group: Group
    cause: ClassVar[Cause] = Cause("", "")
    question: ClassVar[str] = ""
    picture: ClassVar[Literal["distribution", "share"]] = "share"
    unchecked: ClassVar[str] = ""
    scored: ClassVar[bool] = True
    asked: ClassVar[int | None] = None
    least_change: ClassVar[float] = MATERIAL_SHARE
    link: Relationship | None = None
    score: Score

    def __init_subclass__(cls) -> None:
        cls.metric = vars(cls).get("metric", cls.__name__)
        cls.area = cls.__module__.removeprefix("synthcheck.checks.").partition(".")[0]

    def __init__(self, scope: Scope, table: str, columns: Sequence[MatchedColumn] = ()) -> None:
        self.scope, self.table, self.columns = scope, scope.database.tables[table], columns

    @classmethod
    async def plan(cls, scope: Scope) -> Sequence[Self]:
        """Give a check for each subject that it applies to."""
        raise NotImplementedError

    async def measure(self) -> Score:
        """Score the subject, or raise `Undefined`."""
        raise NotImplementedError

    @classmethod
    async def measure_all(cls, checks: Sequence[Self]) -> Sequence[Score]:
        """Score every subject. A class with thousands of them can do that as arrays."""
        return await gather(attempt(check.measure()) for check in checks)

    @classmethod
    async def judge_all(cls, checks: Sequence[Self], context: Context) -> Sequence[Check]:
        """Judge every measured subject. This too can be done as arrays."""
        return await gather(check.judge(context) for check in checks)

    @classmethod
    def conclude(cls, scope: Scope, checks: Sequence[Check]) -> Iterable[Check]:
        """Give further findings that have no subject to measure, once all others are judged."""
        return ()

    @classmethod
    def plots(cls, check: Check) -> Iterable[Plot]:
        """Draw what a result's message says, from its `details`. A saved one may have none."""
        return ()

    def record(self, score: Score) -> None:
        """Keep the score, which is 0 if the synthetic data lacks something that the check needs."""
        reason = self._lacking()
        if reason is not None and (score.undefined is None or score.undefined.side != "real"):
            fresh = score.undefined.fresh if score.undefined else None
            absent = Absent("synthetic", reason, fresh=fresh)
            score = Score(0.0, score.breakdown, undefined=absent)
        self.score = score

    def _lacking(self) -> str | None:
        database = self.scope.database
        if self.scope.lacks_nothing:
            return None
        keys = database.key_columns(self.link) if self.link else ()
        columns = [*self.columns, *itertools.chain(*keys)]
        for name in dict.fromkeys([self.table.name, *(column.table for column in columns)]):
            if database.tables[name].absent:
                return f"The synthetic data lacks the table {quote(name)}."
            if not database.tables[name].synthetic_rows and database.tables[name].real_rows:
                return f"The synthetic table {quote(name)} has no rows."
        absent = next((column for column in columns if column.absent), None)
        return f"The synthetic table lacks the column {quote(absent.name)}." if absent else None

    @property
    def clusters(self) -> Clusters:
        """The entities of its table's rows, by which chance is judged."""
        return Clusters(self.scope.database, self.table.name)

    @property
    def counted(self) -> bool:
        """Whether the score is part of its group's."""
        return self.scored and not math.isnan(self.score.value)

    @property
    def place(self) -> tuple[float, ...]:
        """Where it is listed within its group."""
        places = self.scope.places
        return places[self.link or self.table.name], *map(places.__getitem__, self.columns)

    def labels(self) -> dict[str, Any]:
        """Give the fields of the result's check that say what was checked."""
        table = self.table.name
        columns = [str(c.name) if c.table == table else f"{c.table}.{c.name}" for c in self.columns]
        return {
            "area": self.area,
            "metric": self.metric,
            "table": table,
            "columns": columns,
            "group": self.group.value,
            "counted": self.counted,
        }

    async def judge(self, context: Context) -> Check:
        """Turn the score into the result's check."""
        check = await self.score.judge(context, **self.labels())
        if check.is_finding and self.score.undefined is not None and not self.counted:
            # The column or table that leaves it without a score has a finding of its own.
            return replace(
                check, status="not_applicable", score=None, severity=0.0, cause=None, advice=None
            )
        return check if check.cause else self.cause.given_to(check)

    async def variables(self) -> Sequence[Variable]:
        """Give the columns to draw together."""
        return await gather(column.variable() for column in self.columns)


class TableCheck(BaseCheck):
    """A check of each table as a whole."""

    @classmethod
    async def plan(cls, scope: Scope) -> Sequence[Self]:
        return [cls(scope, name) for name in scope.database.tables]


class ColumnCheck(BaseCheck):
    """A check of each column that it `applies` to: by default, those of its `sdtypes`."""

    sdtypes: ClassVar[Collection[str]]

    def __init__(self, scope: Scope, column: MatchedColumn) -> None:
        super().__init__(scope, column.table, (column,))
        self.column, self.spec = column, column.spec

    @classmethod
    async def plan(cls, scope: Scope) -> Sequence[Self]:
        tables = scope.database.tables.values()
        checks = [cls(scope, column) for table in tables for column in table.columns.values()]
        return list(itertools.compress(checks, await gather(c.applies() for c in checks)))

    async def applies(self) -> bool:
        """Tell whether the check suits the column."""
        return self.spec.sdtype in self.sdtypes


class RelationshipCheck(BaseCheck):
    """A check of each foreign key. `sides` is the relationship in the real and synthetic data."""

    link: Relationship

    def __init__(self, scope: Scope, link: Relationship) -> None:
        super().__init__(scope, link.child, scope.database.key_columns(link)[1])
        self.link, self.sides = link, scope.database.links(link)

    @classmethod
    async def plan(cls, scope: Scope) -> Sequence[Self]:
        return [cls(scope, link) for link in scope.database.metadata.relationships]


def group_score(checks: Iterable[BaseCheck], group: Group) -> float:
    """Average a group's checks that count, over all tables together."""
    return mean(check.score.value for check in checks if check.group is group and check.counted)
