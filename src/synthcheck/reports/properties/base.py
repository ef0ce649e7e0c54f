"""Properties, the tasks that they plan, and the rule for scoring broken data."""

import math
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from synthcheck.dataset.database import Database, MatchedColumn
from synthcheck.findings.checks import Outcome, attempt
from synthcheck.findings.diagnosis import Score, Undefined
from synthcheck.findings.parts import mean
from synthcheck.summaries.base import gather
from synthcheck.wording import quote

MEETS = "Meets Threshold?"


@dataclass(frozen=True)
class Settings:
    """What plans depend on. A `thorough` plan also has the checks that no score counts."""

    real_correlation_threshold: float = 0.5
    real_association_threshold: float = 0.3
    thorough: bool = False
    constraints: tuple[Any, ...] = ()
    areas: tuple[str, ...] = ("validity", "quality")


@dataclass(frozen=True, eq=False)
class Task:
    """One metric, to be measured on some columns of a table.

    Attributes:
        labels: The cells that identify the task in its report's details.
        needs: Other columns without which it cannot be measured, such as the keys of a join.
        counted: Whether its score is part of the property's.
    """

    metric: str
    table: str
    columns: Sequence[MatchedColumn]
    measure: Callable[[], Awaitable[Score]]
    labels: dict[str, Any] = field(default_factory=dict)
    needs: Sequence[MatchedColumn] = ()
    counted: bool = True


@dataclass(frozen=True)
class Property:
    """A group of checks with one score. `headings` are the columns of its details.

    `own_metrics` names those of its checks that have no metric class, so that they can be waived.
    """

    name: str
    area: str
    headings: tuple[str, ...]
    plan: Callable[[Database, Settings], Awaitable[Iterable[Task]]]
    relational: bool = False
    own_metrics: tuple[str, ...] = ()


@dataclass(frozen=True)
class Performed:
    """A task and its outcome."""

    task: Task
    outcome: Outcome

    @property
    def counted(self) -> bool:
        """Whether the score is part of the property's."""
        meets = self.outcome.score.breakdown.get(MEETS, True)
        return self.task.counted and bool(meets) and not math.isnan(self.outcome.score.value)


async def perform(group: Property, database: Database, settings: Settings) -> list[Performed]:
    """Plan a property and measure all its tasks."""
    return await gather(_perform(task, database) for task in await group.plan(database, settings))


async def _perform(task: Task, database: Database) -> Performed:
    outcome = await attempt(task.measure())
    reason = _lacking(task, database)
    if reason is not None and (outcome.undefined is None or outcome.undefined.side != "real"):
        score = Score(0.0, outcome.score.breakdown)
        outcome = Outcome(score, Undefined("synthetic", reason), fatal=True)
    return Performed(task, outcome)


def _lacking(task: Task, database: Database) -> str | None:
    columns = [*task.columns, *task.needs]
    for name in dict.fromkeys([task.table, *(column.table for column in columns)]):
        if database.tables[name].absent:
            return f"The synthetic data lacks the table {quote(name)}."
        if not database.tables[name].synthetic_rows and database.tables[name].real_rows:
            return f"The synthetic table {quote(name)} has no rows."
    absent = next((column for column in columns if column.absent), None)
    return f"The synthetic table lacks the column {quote(absent.name)}." if absent else None


def property_score(performed: Iterable[Performed]) -> float:
    """Average the tasks that count, over all tables together."""
    return mean(each.outcome.score.value for each in performed if each.counted)
