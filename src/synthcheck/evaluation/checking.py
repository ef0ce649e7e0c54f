"""From measured tasks to checks: explained, waived where asked, and ranked."""

from collections.abc import Iterator
from dataclasses import replace

from synthcheck.dataset.database import Database, MatchedTable
from synthcheck.evaluation.waivers import Waiver
from synthcheck.findings.diagnosis import Context
from synthcheck.reports.properties.base import Performed, Property, Task
from synthcheck.reports.properties.quality import COLUMN_SHAPES
from synthcheck.results import Check
from synthcheck.single_table import TableStructure
from synthcheck.wording import quote


async def check_of(
    group: Property,
    performed: Performed,
    context: Context,
    waivers: list[Waiver],
    database: Database,
) -> Check:
    """Explain a task's outcome, and set it aside if a waiver covers it."""
    task, outcome = performed.task, performed.outcome
    names = [str(c.name) if c.table == task.table else f"{c.table}.{c.name}" for c in task.columns]
    if task.metric == "TableStructure" and outcome.undefined is None and waivers:
        rest = await TableStructure.measure(_without_waived(database.tables[task.table], waivers))
        outcome = replace(outcome, score=replace(outcome.score, explain=rest.explain))
    check = await outcome.check(
        context,
        group.area,
        task.metric,
        task.table,
        names,
        group=group.name,
        counted=performed.counted,
    )
    if "Intertable" in group.name and check.is_finding:
        check = replace(check, message=f"Joined by {task.labels['Foreign Key']}: {check.message}")
    if outcome.undefined is not None and not performed.counted and check.is_finding:
        # The pair is too weak to count, and its broken column has a finding of its own.
        check = replace(check, status="not_applicable", score=None, severity=0.0)
    waiver = next((waiver for waiver in waivers if waiver.covers(task)), None)
    if waiver is None:
        return check
    message = f"Waived by {quote(waiver.text)}. {check.message}"
    return replace(check, status="not_applicable", message=message, severity=0.0, waived=True)


def _without_waived(table: MatchedTable, waivers: list[Waiver]) -> MatchedTable:
    waived = {
        w.column for w in waivers if w.table == table.name and w.metric in (None, "TableStructure")
    }
    columns = {name: column for name, column in table.columns.items() if str(name) not in waived}
    return replace(
        table, columns=columns, extra=tuple(n for n in table.extra if str(n) not in waived)
    )


def pairs_after_their_columns(checks: list[Check], tasks: list[Task]) -> list[Check]:
    """Rank a pair just below a finding about one of its columns, the thing to fix first."""
    worst: dict[object, float] = {}
    for check, task in zip(checks, tasks, strict=True):
        if check.is_finding and check.group == COLUMN_SHAPES.name:
            worst[task.columns[0]] = max(worst.get(task.columns[0], 0.0), check.severity)
    ranked = []
    for check, task in zip(checks, tasks, strict=True):
        caps = [worst[column] for column in task.columns if column in worst]
        if caps and check.is_finding and check.area == "quality" and len(task.columns) == 2:
            check = replace(
                check, severity=min(check.severity, max(caps) * (0.9 + 0.09 * check.severity))
            )
        ranked.append(check)
    return ranked


def extra_tables(database: Database) -> Iterator[Check]:
    """Warn of each table that only the synthetic data has."""
    for name in database.extra:
        message = f"Only the synthetic data has the table {quote(name)}."
        yield Check(
            "validity", "TableStructure", name, [], "warn", None, message=message, counted=False
        )
