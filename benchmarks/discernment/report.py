"""The figures, and the cases behind them, as Markdown tables."""

from typing import NamedTuple

MOST_FAILING, LEAST_CLEAN, LEAST_NAMED = 0.02, 0.75, 0.90
MOST_PANELS_FAILING, MOST_PANELS_WITH_FINDINGS = 0.05, 0.10


class Figure(NamedTuple):
    name: str
    count: int
    total: int
    target: str
    met: bool


def headlines(fresh, people, planted, defects):
    """Give the figures that have a target, for the parts that were run."""
    halves, panels = [t.answer for t in fresh], [t.answer for t in people]
    figures = [
        _at_most("Random halves that fail", [not a.passed for a in halves], MOST_FAILING),
        _at_least(
            "Random halves with no finding",
            [a.passed and not a.findings for a in halves],
            LEAST_CLEAN,
        ),
        _at_least(
            "Planted defects that a finding names",
            [t.named for t in planted if not defects[t.kind].panel],
            LEAST_NAMED,
        ),
        _at_most(
            "Halves of a panel's people that fail",
            [not a.passed for a in panels],
            MOST_PANELS_FAILING,
        ),
        _at_most(
            "The same, with a finding outside validity",
            [any(f.area != "validity" for f in a.findings) for a in panels],
            MOST_PANELS_WITH_FINDINGS,
        ),
        _at_least(
            "Defects planted in panels that a finding names",
            [t.named for t in planted if defects[t.kind].panel],
            LEAST_NAMED,
        ),
    ]
    kinds = [_mostly_named(_of_kind(planted, kind)) for kind in {t.kind for t in planted}]
    figures.append(
        Figure("Kinds named more often than not", sum(kinds), len(kinds), "all", all(kinds))
    )
    return [figure for figure in figures if figure.total]


def _at_most(name, outcomes, share):
    count, total = sum(outcomes), len(outcomes)
    return Figure(name, count, total, f"at most {share:.0%}", count <= share * total)


def _at_least(name, outcomes, share):
    count, total = sum(outcomes), len(outcomes)
    return Figure(name, count, total, f"at least {share:.0%}", count >= share * total)


def print_headlines(figures):
    rows = [
        (f.name, f"{f.count:,} of {f.total:,}", f"{f.count / f.total:.1%}", _goal(f.target, f.met))
        for f in figures
    ]
    _print_table("discernment", ["On default settings", "Count", "Share", "Target"], rows)


def print_kinds(planted, defects):
    """Print a row for each kind. Failures are counted only where the verdict must be one."""
    rows = []
    for kind, defect in defects.items():
        trials = _of_kind(planted, kind)
        named = sum(trial.named for trial in trials)
        failed = sum(trial.failed for trial in trials) if defect.must_fail else ""
        target = _goal("most", _mostly_named(trials)) if trials else "no table suits it"
        rows.append((kind, len(trials), named, failed, target))
    _print_table("Kinds", ["Defect", "Planted", "Named", "Failed, if it must", "Target"], rows)


def print_errors(fresh, planted):
    rows = [(t.table, t.seed, "", t.answer.error) for t in fresh if t.answer.error]
    rows += [(t.table, t.seed, t.kind, t.error) for t in planted if t.error]
    _print_table("Exceptions", ["Table", "Seed", "Defect", "Exception"], rows)


def print_cases(fresh, planted, defects):
    """Print each false alarm, each miss, and each defect that was named but should also fail."""
    alarms = [
        (trial.table, trial.seed, f.status, f.metric, ", ".join(f.columns), f.message)
        for trial in fresh
        for f in trial.answer.findings
    ]
    header = ["Table", "Seed", "Status", "Metric", "Columns", "Message"]
    _print_table("False alarms", header, alarms)
    misses = [trial for trial in planted if not trial.named]
    mild = [t for t in planted if t.named and not t.failed and defects[t.kind].must_fail]
    for title, trials in ("Misses", misses), ("Named, but not failed", mild):
        rows = [(t.table, t.seed, t.kind, ", ".join(t.columns), t.what) for t in trials]
        _print_table(title, ["Table", "Seed", "Defect", "Columns", "What was planted"], rows)


def _of_kind(planted, kind):
    return [trial for trial in planted if trial.kind == kind]


def _mostly_named(trials):
    return 2 * sum(trial.named for trial in trials) > len(trials)


def _goal(target, met):
    return target + ", missed" * (not met)


def _print_table(title, header, rows):
    if not rows:
        return
    print(f"\n### {title}\n")
    for row in header, ["---"] * len(header), *rows:
        cells = (" ".join(str(cell).split()).replace("|", r"\|") for cell in row)
        print(f"| {' | '.join(cells)} |")
