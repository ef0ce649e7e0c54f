"""What the terminal, the page and JUnit all say about a result."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from synthcheck.checks.catalogue import asked_columns, class_of, title_of
from synthcheck.evaluation.verdict import deciding_ground, empty_tables, is_leak
from synthcheck.results import AREAS, Check, Result, Status
from synthcheck.results.changes import KINDS, Baseline, Change
from synthcheck.results.check import STATUSES
from synthcheck.results.result import NEAR_MISS_SHARE, Problem
from synthcheck.wording import counted, listed, percent

SUBJECTS_NAMED = 3
COLUMNS_NAMED = 6
PARTLY_CHECKED = "no finding in what ran"
FEWEST_SCORES = 6
"""With fewer checks, chance alone can halve the distance of the quality score from 1."""


def subject(check: Check | Change, result: Result) -> str:
    """Name what a check is about."""
    columns = " & ".join(check.columns[:COLUMNS_NAMED])
    if len(check.columns) > COLUMNS_NAMED + 1:
        columns += f" & {len(check.columns) - COLUMNS_NAMED:,} more"
    else:
        columns = " & ".join(check.columns)
    if columns and len(result.tables) > 1:
        return f"{check.table}: {columns}"
    return columns or check.table or "all the data"


def tally(checks: Iterable[Check]) -> str:
    """Write `2 failures and 1 warning`, or nothing if there is no finding."""
    statuses = Counter[str](check.status for check in checks)
    nouns = {"fail": "failure", "warn": "warning"}
    return listed(counted(statuses[s], noun) for s, noun in nouns.items() if statuses[s])


def worst_status(checks: Iterable[Check]) -> Status:
    """Give the status that some checks have together."""
    return min((check.status for check in checks), key=STATUSES.index, default="not_applicable")


def unwaived(checks: Iterable[Check]) -> list[Check]:
    """Give the findings that waivers set aside, as they were, the failures first."""
    were = (replace(c, status=c.waiver.status, cause=c.waiver.cause) for c in checks if c.waiver)
    return sorted((c for c in were if c.is_finding), key=lambda check: check.status != "fail")


def score_text(score: float | None) -> str:
    """Write an area's score."""
    return "nothing to score" if score is None else percent(score, 2)


def score_remarks(result: Result, area: str) -> str:
    """Set an area's score beside what fresh real data would score and what was required."""
    remarks = []
    if (expected := result.expected.get(area)) is not None:
        remarks.append(f"fresh real data would score {percent(expected)}")
        scores = sum(check.counted for check in result.checks if check.area == area)
        score = result.scores.get(area) or 0
        if scores >= FEWEST_SCORES and 1 - score < (1 - expected) * (0.5 - 2 / scores):
            remarks.append("so close a fit suggests that the real data was copied or overfitted")
    if area in result.fail_under:
        least, missed = result.fail_under[area], area in result.missed
        only_a_part = missed and (result.scores.get(area) or 0) >= least
        relation = "a check is below" if only_a_part else "below" if missed else "meets"
        if not missed and result.waived and (result.scores.get(area) or 0) < least:
            relation = "what is not waived meets"
        remarks.append(f"{relation} the required {least:g}")
    return "; ".join(remarks)


def standing(result: Result, area: str) -> tuple[Status, str]:
    """Give what an area adds to the verdict, and a few words for its findings."""
    checks = [check for check in result.checks if check.area == area]
    if area in result.missed or any(check.area == area for check in result.failures):
        return "fail", tally(checks) or "below the required score"
    if words := tally(checks):
        return "warn", words
    if hidden := tally(unwaived(checks)):
        return "not_applicable", f"{hidden} waived"
    if any(check.status == "pass" for check in checks):
        return "pass", PARTLY_CHECKED if _skipped(checks) else "nothing found"
    if any(check.waived for check in checks):
        return "not_applicable", "waived"
    none_learned = area == "rules" and area in result.areas and not checks
    return "not_applicable", "none to learn" if none_learned else "not checked"


def _skipped(checks: Iterable[Check]) -> list[Check]:
    """Give the checks that could not run or not tell, which a reader might take as passed.

    A kind of check that gave an answer for other columns of the same table is left out.
    """
    asked = [check for check in checks if not check.waived and class_of(check).unchecked]
    left = [c for c in asked if c.status == "not_applicable" or "inconclusive" in c.details]
    counts = Counter((check.metric, check.table) for check in asked)
    counts.subtract((check.metric, check.table) for check in left)
    return [check for check in left if not counts[check.metric, check.table]]


def not_looked_for(result: Result) -> list[str]:
    """Name what was not asked for, could not run or could not tell."""
    tables = defaultdict(set)
    for check in _skipped(result.checks):
        tables[class_of(check).unchecked].add(check.table)
    ran = {class_of(c).unchecked for c in result.checks if c.status != "not_applicable"}
    partly = {what for what in ran & tables.keys() if len(tables[what]) < len(result.tables)}
    left = [area for area in AREAS if area not in result.areas]
    left += [what for what in tables if what not in partly]
    if partly:
        left.append(f"in some tables {listed(what for what in tables if what in partly)}")
    return left


def not_run(result: Result, areas: Sequence[str]) -> list[str]:
    """Give a sentence for each reason why something was not looked for, with how to run it."""
    by_reason = defaultdict(list)
    for check in _skipped(check for check in result.checks if check.area in areas):
        reason = check.details.get("inconclusive")
        by_reason["Could not tell" if reason else "Not run", reason or check.message].append(check)
    sentences = []
    for (lead, reason), checks in by_reason.items():
        what = listed(dict.fromkeys(class_of(check).unchecked for check in checks))
        tables = dict.fromkeys(str(check.table) for check in checks if check.table)
        where = f" in {listed(tables, SUBJECTS_NAMED)}" * (0 < len(tables) < len(result.tables))
        sentences.append(f"{lead}{where}: {what}. {reason}")
    return sentences


def totals(result: Result) -> str:
    """Say how many checks passed, on how many rows."""
    real = sum(size.real_rows for size in result.tables.values())
    synthetic = sum(size.synthetic_rows for size in result.tables.values())
    passed = sum(check.status == "pass" for check in result.checks)
    skipped = sum(check.status == "not_applicable" and not check.waived for check in result.checks)
    summary = f"{passed:,} of {counted(len(result.checks), 'check')} passed"
    summary += f" and {skipped:,} did not apply" * bool(skipped)
    return f"{summary}, on {real:,} real and {synthetic:,} synthetic rows."


def ranking_rule(results: Sequence[Result]) -> str:
    """Say how candidates are ranked, and warn where nothing stops a copy from winning."""
    rule = (
        "Ranked by verdict, with near misses ahead of other failures, then by utility and by score."
    )
    if any(standing(result, "privacy")[0] == "not_applicable" for result in results):
        return (
            f"{rule} Privacy was not checked in full for every candidate, so a copy of the real "
            "data could rank first."
        )
    return f"{rule} Those that leak or are empty come last."


def grade(result: Result) -> tuple[str, str]:
    """Give a verdict that tells a near miss from a wreck and from a leak: its style and words."""
    if result.passed:
        return ("warn", "Passes with warnings") if result.findings else ("pass", "Passes")
    if result.near_miss:
        return "near", "Near miss"
    leaks = any(map(is_leak, result.failures))
    return ("leak", "Leaks real data") if leaks else ("fail", "Fails")


def reason_for_rank(results: Sequence[Result], result: Result) -> str:
    """Say why a candidate stands below the one before it, or the first above the second."""
    rank = next(at for at, each in enumerate(results) if each is result)
    if len(results) < 2:
        return ""
    better, worse = results[max(rank - 1, 0) :][:2]
    if (ground := deciding_ground(better, worse)) is None:
        return f"Level with #{rank or 2}."
    return f"Below #{rank}, as this one {ground}." if rank else f"Above #2, which {ground}."


def place(problem: Problem, result: Result) -> str:
    """Say briefly where a problem is, or nothing if it is in all the data."""
    checks, empty = [result.checks[at] for at in problem.findings], empty_tables(result)
    # A table is named as a whole only if it is empty, or none of its columns is named.
    checks = [replace(check, columns=[]) if check.table in empty else check for check in checks]
    in_part = {check.table for check in checks if asked_columns(check)}
    checks = [check for check in checks if asked_columns(check) or check.table not in in_part]
    subjects = list(dict.fromkeys(_brief_subject(check, result) for check in checks))
    shared = set.intersection(*({(c.table, name) for name in c.columns} for c in checks))
    pairs = all(len(check.columns) == 2 for check in checks)
    if pairs and len(subjects) > 1 and len(shared) == 1:
        return f"{shared.pop()[1]} and {counted(len(subjects), 'other column')}"
    if pairs and len(subjects) > SUBJECTS_NAMED:
        return f"{len(subjects):,} pairs of columns"
    everywhere = len(result.tables) == 1 and not any(map(asked_columns, checks))
    return "" if everywhere or not checks[0].table else listed(subjects, SUBJECTS_NAMED)


def _brief_subject(check: Check, result: Result) -> str:
    columns, several = asked_columns(check), len(result.tables) > 1
    if len(columns) > SUBJECTS_NAMED:
        return counted(len(columns), "column") + f" of {check.table}" * several
    if several:
        tables = tuple(f"{table}." for table in result.tables)
        columns = [name if name.startswith(tables) else f"{check.table}.{name}" for name in columns]
    return " & ".join(columns) or check.table or ""


def amount(problem: Problem, result: Result) -> str:
    """Give a problem's size: its rows if single ones are at fault, or else its first figure."""
    worst, *others = checks = [result.checks[at] for at in problem.findings]
    if rows := sum(check.failed_rows or 0 for check in checks):
        if not others and worst.severity >= 0.01:
            return f"{counted(rows, 'row')}, {percent(min(worst.severity, 1), 0)}"
        return counted(rows, "case" if others else "row")
    if worst.table in empty_tables(result):
        return "no rows"
    if gist := next((plot.gist for plot in class_of(worst).plots(worst) if plot.gist), ""):
        return "e.g. " * bool(others) + gist
    return f"a score of {percent(worst.score or 0, 0)}" * (not worst.table)


def headline(problem: Problem, result: Result) -> str:
    """Name a problem, where it is, and its size."""
    where, size = place(problem, result), amount(problem, result)
    name = title_of(result.checks[problem.findings[0]])
    return name + f": {where}" * bool(where) + f" ({size})" * bool(size)


def closeness(result: Result) -> str:
    """Say so if a result is a near miss, or would have no fault at all but for a few rows."""
    if result.near_miss:
        rows = counted(
            sum(check.failed_rows or 0 for check in result.failures),
            "invalid entry",
            "invalid entries",
        )
        return f"A near miss: it fails only on {rows}, which can be repaired or dropped."
    rows_in_all = sum(size.synthetic_rows for size in result.tables.values())
    blamed = [check.failed_rows or 0 for check in result.findings]
    if result.passed and blamed and all(blamed) and sum(blamed) <= NEAR_MISS_SHARE * rows_in_all:
        return (
            f"Nothing fails, and only {counted(sum(blamed), 'entry', 'entries')} in "
            f"{counted(rows_in_all, 'row')} {'is' if sum(blamed) == 1 else 'are'} in doubt."
        )
    return ""


def waivers(results: Sequence[Result]) -> list[str]:
    """Give a sentence for each waiver, with its reason and what it set aside."""
    checks = [check for result in results for check in result.checks if check.waived]
    if checks and not checks[0].waiver:  # The result does not say which waiver covers which.
        return [f"Waived: {listed(results[0].waived)} ({counted(len(checks), 'check')})."]
    sentences = []
    for entry in results[0].waived:
        covered = [check for check in checks if check.waiver and check.waiver.by == entry]
        sentence = f"Waived: {entry} ({counted(len(covered), 'check')})."
        if found := unwaived(covered):
            rows = sum(check.failed_rows or 0 for check in found)
            causes = listed(
                dict.fromkeys(title_of(check).lower() for check in found), SUBJECTS_NAMED
            )
            size = f" ({counted(rows, 'row' if len(found) == 1 else 'case')})" * bool(rows)
            sentence += f" It sets aside {tally(found)}: {causes}{size}."
        reason = results[0].reasons.get(entry)
        sentences.append(f"{sentence} Reason: {reason}" if reason else sentence)
    return sentences


def since_baseline(baseline: Baseline) -> str:
    """Count the findings that are new, worse, better, gone and unchanged."""
    counts = Counter(change.kind for change in baseline.changes)
    parts = [f"{counts[kind]:,} {kind}" for kind in KINDS if counts[kind]]
    parts += [f"{baseline.unchanged:,} as before"] * bool(baseline.unchanged)
    sentence = f"Findings against the baseline: {listed(parts) or 'none then, and none now'}."
    if regressions := sum(change.is_regression for change in baseline.changes):
        verb = "is" if regressions == 1 else "are"
        sentence += f" {regressions:,} {verb} clearly new or worse, which fails the run."
    if baseline.uncompared:
        sentence += f" The baseline did not look for {counted(baseline.uncompared, 'other')}."
    return sentence


def change_text(change: Change, result: Result) -> str:
    """Say what changed in a finding, and whether that is more than the next run might undo."""
    doubt = "" if change.clear else " The change is small, or could be chance."
    return f"{change.title}: {subject(change, result)}. {change.message}{doubt}"
