"""Ask synthcheck about fresh and damaged halves, and judge its answers. Workers run these."""

import warnings
from dataclasses import dataclass
from functools import cache

import synthcheck
from benchmarks.discernment.defects import catalogue
from benchmarks.discernment.defects.planting import UnsuitableError
from benchmarks.discernment.derived import extended
from benchmarks.discernment.halves import generator, split
from benchmarks.discernment.panels import as_database, split_people

FEWEST_ROWS = 2_500  # Of a table that defects are planted in, before it is halved.
MOST_COLUMNS = 25
TABLES_PER_KIND = 20


@dataclass(frozen=True)
class Finding:
    status: str
    area: str
    metric: str
    columns: tuple[str, ...]
    message: str


@dataclass(frozen=True)
class Answer:
    """What synthcheck said, or the exception that it raised."""

    passed: bool
    findings: tuple[Finding, ...] = ()
    error: str | None = None

    def beyond(self, earlier):
        """List the findings that an earlier answer lacks, or had only as warnings."""
        before = {(f.metric, frozenset(f.columns), f.status) for f in earlier.findings}
        return [
            f
            for f in self.findings
            if not before & {(f.metric, frozenset(f.columns), s) for s in (f.status, "fail")}
        ]


@dataclass(frozen=True)
class FreshTrial:
    table: str
    seed: int
    answer: Answer


@dataclass(frozen=True)
class DefectTrial:
    """One planted defect: whether a finding named it, and whether it made the verdict fail."""

    table: str
    seed: int
    kind: str
    columns: list[str]
    what: str
    named: bool
    failed: bool
    error: str | None


def ask(real, synthetic, **options):
    """Evaluate as a newcomer would: no metadata, and default settings but for `options`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            result = synthcheck.evaluate(real, synthetic, **options)
    except Exception as error:
        return Answer(passed=False, error=f"{type(error).__name__}: {error}")
    findings = (
        Finding(check.status, check.area, check.metric, tuple(check.columns), check.message)
        for check in result.findings
    )
    return Answer(result.passed, tuple(findings))


def try_fresh(table, seed):
    """Evaluate one half of a table, with all its columns, against the other."""
    halves = split(table, seed)
    return FreshTrial(table, seed, ask(halves.real, halves.fresh))


def try_people(table, seed, normalised):
    """Evaluate half of a panel's people against the others, as one table or as two."""
    panel = split_people(table, seed)
    if normalised:
        panel, table = as_database(panel, generator(table, seed)), f"{table}, as two tables"
    return FreshTrial(table, seed, ask(panel.real, panel.fresh))


def try_defect(kind, tables, seed):
    """Plant a defect in the tables that suit it, in a random order, until there are enough."""
    defect, trials = catalogue()[kind], []
    # Defects of the same derived column go through the same tables, and share unplanted answers.
    order = defect.adding.__name__ if defect.adding else kind
    for table in sorted(tables, key=lambda table: generator(order, table, seed).random()):
        try:
            halves = _halves(table, seed, defect.adding, defect.panel)
            planted = defect.plant(halves, generator(kind, table, seed))
        except UnsuitableError:
            continue
        before = _unplanted(table, seed, defect.adding, defect.panel, **planted.options)
        after = ask(halves.real, planted.table, **planted.options)
        error = before.error or after.error
        new = [] if error else after.beyond(before)
        named = any(map(planted.is_named_by, new))
        is_to_blame = before.passed or any(finding.status == "fail" for finding in new)
        failed = not error and not after.passed and is_to_blame
        trials.append(
            DefectTrial(table, seed, kind, planted.columns, planted.what, named, failed, error)
        )
        if len(trials) == TABLES_PER_KIND:
            break
    return trials


def _halves(table, seed, adding, panel):
    if panel:
        people = split_people(table, seed, MOST_COLUMNS)
        return adding(people, generator(adding.__name__, table, seed)) if adding else people
    halves = _narrow(table, seed)
    return extended(halves, adding, generator(adding.__name__, table, seed)) if adding else halves


@cache
def _narrow(table, seed):
    return split(table, seed, MOST_COLUMNS)


@cache
def _unplanted(table, seed, adding, panel, **options):
    halves = _halves(table, seed, adding, panel)
    return ask(halves.real, halves.fresh, **options)
