"""From matched tables to checks, scores and a verdict."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from synthcheck.base import BaseMetric
from synthcheck.dataset.database import Database, TablePair, settled
from synthcheck.evaluation.options import SCORED_AREAS
from synthcheck.evaluation.waivers import Waiver, parse_waiver
from synthcheck.findings.diagnosis import Context
from synthcheck.reports.properties.base import (
    Performed,
    Property,
    Settings,
    Task,
    mean,
    perform,
    property_score,
)
from synthcheck.reports.properties.privacy import PRIVACY
from synthcheck.reports.properties.quality import COLUMN_SHAPES, QUALITY
from synthcheck.reports.properties.rules import RULES
from synthcheck.reports.properties.validity import VALIDITY
from synthcheck.results import Check, Result
from synthcheck.results.result import TableSize, Verdict
from synthcheck.single_table import TableStructure
from synthcheck.summaries.base import gather
from synthcheck.summaries.rows import IsStray, Offenders
from synthcheck.wording import counted, listed, quote

PROPERTIES = (*VALIDITY, *QUALITY, *RULES, *PRIVACY)


@dataclass(frozen=True)
class Request:
    """What the user asked to have judged, and how."""

    areas: tuple[str, ...]
    fail_under: dict[str, float]
    ignore: tuple[str, ...]
    reveal: bool
    constraints: tuple[Any, ...] = ()


async def judge(database: Database, request: Request, name: str | None) -> Result:
    """Run every check of the chosen areas."""
    groups = [group for group in PROPERTIES if group.area in request.areas]
    notes = await _reading_notes(database)
    settings = Settings(thorough=True, constraints=request.constraints)
    performed = await gather(perform(group, database, settings) for group in groups)
    rows = [(group, each) for group, some in zip(groups, performed, strict=True) for each in some]
    metrics = {*BaseMetric.get_subclasses(), *(each.task.metric for _, each in rows)}
    metrics |= {metric for group in PROPERTIES for metric in group.own_metrics}
    waivers = [parse_waiver(text, database, metrics) for text in request.ignore]
    contexts = {
        area: Context(request.reveal, max(1, sum(group.area == area for group, _ in rows)))
        for area in request.areas
    }
    checks = await gather(
        _check(group, each, contexts[group.area], waivers, database) for group, each in rows
    )
    checks = _pairs_after_their_columns(checks, [each.task for _, each in rows])
    checks += _extra_tables(database) if "validity" in request.areas else []

    scores, expected = {}, {}
    for area in (area for area in SCORED_AREAS if area in request.areas):
        of_area = [
            (group, some)
            for group, some in zip(groups, performed, strict=True)
            if group.area == area
        ]
        scores[area] = _or_none(mean(property_score(some) for _, some in of_area))
        if area == "quality":
            expected[area] = _or_none(mean(_expected(checks, group) for group, _ in of_area))
    verdict = _verdict(checks, scores, request.fail_under)
    sizes = {
        n: TableSize(t.real_rows, t.synthetic_rows, len(t.columns))
        for n, t in database.tables.items()
    }
    notes = list(dict.fromkeys(database.notes + notes))
    return Result(
        verdict != "failed",
        verdict,
        scores,
        checks,
        expected,
        notes,
        list(request.ignore),
        request.fail_under,
        sizes,
        name,
    )


async def _check(
    group: Property,
    performed: Performed,
    context: Context,
    waivers: list[Waiver],
    database: Database,
) -> Check:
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


def _without_waived(table: TablePair, waivers: list[Waiver]) -> TablePair:
    waived = {
        w.column for w in waivers if w.table == table.name and w.metric in (None, "TableStructure")
    }
    columns = {name: column for name, column in table.columns.items() if str(name) not in waived}
    return replace(
        table, columns=columns, extra=tuple(n for n in table.extra if str(n) not in waived)
    )


def _pairs_after_their_columns(checks: list[Check], tasks: list[Task]) -> list[Check]:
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


def _extra_tables(database: Database) -> Iterator[Check]:
    for name in database.extra:
        message = f"Only the synthetic data has the table {quote(name)}."
        yield Check(
            "validity", "TableStructure", name, [], "warn", None, message=message, counted=False
        )


async def _reading_notes(database: Database) -> list[str]:
    """Settle every column's type, and say what that assumed and which real cells did not fit."""
    columns = [column for table in database.tables.values() for column in table.statistical()]
    readings = await gather(map(settled, columns))
    notes = [note for reading in readings for note in reading.notes]
    parsed = [
        (c, r.fields[0])
        for c, r in zip(columns, readings, strict=True)
        if r.fields[0].reading.kind or (c.spec.continuous and r.fields[0].reading.spelling)
    ]
    for (column, field), strays in zip(
        parsed, await gather(Offenders(IsStray(f)) for _, f in parsed), strict=True
    ):
        if strays.count:
            kind = "a date" if column.spec.sdtype == "datetime" else "a number"
            rows = listed(f"{row + 1:,}" for row in strays.rows[:3].tolist())
            where = (
                f" (row{'s' * (strays.count > 1)} {rows}{' and more' * (strays.count > 3)})"
                if rows
                else ""
            )
            notes.append(
                f"In {field.label}, left out {counted(strays.count, 'real cell')} "
                f"that cannot be read as {kind}{where}."
            )
    return notes


def _expected(checks: list[Check], group: Property) -> float:
    return mean(
        c.expected for c in checks if c.group == group.name and c.counted and c.expected is not None
    )


def _or_none(score: float) -> float | None:
    return None if math.isnan(score) else score


def _verdict(
    checks: list[Check], scores: dict[str, float | None], fail_under: dict[str, float]
) -> Verdict:
    too_low = any((scores[area] or 0.0) < least for area, least in fail_under.items())
    if too_low or any(check.status == "fail" and check.area not in fail_under for check in checks):
        return "failed"
    return "passed with warnings" if any(check.is_finding for check in checks) else "passed"
