"""One run: from what the user passed, through the checks, to results."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from synthcheck.checks import catalogue
from synthcheck.checks.base import BaseCheck, Scope
from synthcheck.checks.score import Context
from synthcheck.dataset.binding import bind
from synthcheck.dataset.database import Database
from synthcheck.engine import run
from synthcheck.engine.forks import refuse_fork
from synthcheck.engine.passes import Passes
from synthcheck.errors import InputError
from synthcheck.evaluation.arguments import Settings, check_outputs, find_columns
from synthcheck.evaluation.baseline import STRICTER, against_baseline, baselines_for
from synthcheck.evaluation.illustration import distribution, illustrate, subjects
from synthcheck.evaluation.invalid_rows import extracting
from synthcheck.evaluation.notes import reading_notes
from synthcheck.evaluation.problems import group_findings
from synthcheck.evaluation.tables import (
    narrowed,
    require_database,
    require_few_pairs,
    require_one_table,
)
from synthcheck.evaluation.verdict import (
    area_scores,
    held_to,
    missed_areas,
    pairs_after_their_columns,
    verdict,
)
from synthcheck.evaluation.waivers import Waivers
from synthcheck.metadata import parse_metadata
from synthcheck.options import Options
from synthcheck.results import Check, Result
from synthcheck.results.result import TableSize
from synthcheck.sources.databases.ahead import opening_ahead
from synthcheck.sources.files import FileOptions
from synthcheck.sources.opening import input_files, is_database, open_database
from synthcheck.summaries.base import both, gather
from synthcheck.version import __version__


def judge_candidates(
    real: Any, candidates: Mapping[str | None, Any], metadata: Any, options: Options
) -> list[Result]:
    """Judge every candidate in the same passes, and write the invalid rows if asked to."""
    refuse_fork()
    settings = Settings(options)
    data = [real, *candidates.values(), settings.holdout]
    inputs = input_files(data, [metadata, *map(options.get, ("constraints", "config", "baseline"))])
    check_outputs(settings.outputs, inputs)
    baselines = baselines_for(options.get("baseline"), list(candidates))
    require_database(settings.tables, data)
    described = None if metadata is None else narrowed(parse_metadata(metadata), settings.tables)
    with extracting(settings.extract, list(candidates)) as extract:
        open_side = partial(
            open_database, options=FileOptions(options.get("encoding")), tables=settings.tables
        )
        sides = [(real, "real"), *((given, "synthetic") for given in candidates.values())]
        sides += [] if settings.holdout is None else [(settings.holdout, "holdout")]
        with opening_ahead(open_side, sides) as (open_real, *others):
            tables = open_real()
            require_few_pairs(tables, described, settings.areas)
            opened = {name: others.pop(0)() for name in candidates}
            holdout = others[0]() if others else None

        async def work(name: str | None) -> Result:
            named = is_database(real) and is_database(candidates[name])
            if described is None or not described.named:
                require_one_table(real, tables, candidates[name])
                require_one_table(candidates[name], opened[name], real)
            database = await bind(tables, opened[name], described, settings.markers, named, holdout)
            if not any(table.real_rows for table in database.tables.values()):
                label = next(iter(database.tables.values())).real.label
                raise InputError(
                    f"There are no rows in {label}, so there is nothing to compare with."
                )
            own_names = is_database(real) or (described is not None and described.named)
            result = await _result(database, settings, name, own_names, baselines.get(name))
            if extract is not None:
                await extract.add(database, result)
            # A row test holds its table, which a result must not keep alive.
            checks = [c if c.test is None else replace(c, test=None) for c in result.checks]
            return replace(result, checks=checks, inputs=inputs)

        passes = Passes(options.get("progress"), options.get("memory"), options.get("spark"))
        return run(gather(map(work, candidates)), passes)


async def _result(
    database: Database, settings: Settings, name: str | None, named: bool, earlier: Result | None
) -> Result:
    waivers = Waivers(settings.ignore, settings.reasons, database)
    scope = Scope(
        database,
        settings.areas,
        True,
        settings.constraints,
        waivers.columns,
        settings.fail_under,
        targets=find_columns("target", settings.targets, database),
        groups=find_columns("groups", settings.groups, database),
        known=find_columns("known", settings.known, database),
        sensitive=find_columns("sensitive", settings.sensitive, database),
    )
    chart_all = "quality" in settings.areas
    # Charts are started beside the checks, so that they need no passes of their own.
    charted = subjects(database) if chart_all else []
    ((measured, checks), notes), _ = await both(
        both(_run_checks(scope, settings.reveal), reading_notes(database)),
        gather(distribution(subject, database, settings.reveal) for subject in charted),
    )
    scores, expected = area_scores(checks, settings.areas)
    required = partial(held_to, settings.fail_under.get("validity"))
    waived = map(waivers.apply, measured, checks, strict=True)
    checks = list(map(required, measured, waived, strict=True))
    checks = pairs_after_their_columns(measured, checks)
    charts = await illustrate(database, measured, checks, settings.reveal, chart_all)
    further = [c for kind in catalogue.classes(scope.areas) for c in kind.conclude(scope, checks)]
    checks += [waivers.apply(None, check) for check in further]
    sizes = {
        table.name: TableSize(table.real_rows, table.synthetic_rows, len(table.columns), named)
        for table in database.tables.values()
    }
    missed, baseline = missed_areas(checks, scores, settings.fail_under), None
    if earlier is not None:
        is_strong = partial(_is_strong, scope, measured)
        checks, baseline = await against_baseline(checks, sizes, earlier, is_strong)
    outcome = verdict(checks)
    return Result(
        passed=outcome != "failed",
        verdict=outcome,
        scores=scores,
        checks=checks,
        expected=expected,
        notes=list(dict.fromkeys(settings.notes + database.notes + notes)),
        waived=list(settings.ignore),
        fail_under=settings.fail_under,
        tables=sizes,
        name=name,
        areas=list(settings.areas),
        revealed=settings.reveal,
        charts=charts,
        problems=group_findings(checks),
        missed=missed,
        reasons=settings.reasons,
        baseline=baseline,
        release=__version__,
    )


async def _run_checks(scope: Scope, reveal: bool) -> tuple[list[BaseCheck], list[Check]]:
    """Measure every check, then judge them class by class. Both lists are in the same order."""
    measured = await catalogue.measure(scope)
    by_class = defaultdict(list)
    for check in measured:
        by_class[type(check)].append(check)
    # The run's false alarm rate is divided among the classes, and then among each one's checks.
    private = scope.database.private
    found = await gather(
        kind.judge_all(some, Context(reveal, len(by_class) * len(some), private))
        for kind, some in by_class.items()
    )
    result_of = dict(zip(itertools.chain(*by_class.values()), itertools.chain(*found), strict=True))
    return measured, [result_of[check] for check in measured]


async def _is_strong(scope: Scope, measured: list[BaseCheck], place: int) -> bool:
    """Tell whether a finding holds at a far lower false alarm rate than the run's."""
    if place >= len(measured):
        return True
    kind, kinds = type(measured[place]), Counter(map(type, measured))
    context = Context(False, STRICTER * len(kinds) * kinds[kind], scope.database.private)
    (check,) = await kind.judge_all([measured[place]], context)
    return check.is_finding
