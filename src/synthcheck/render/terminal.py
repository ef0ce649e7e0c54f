"""A result as lines of text: the verdict, then the findings, worst first."""

from collections import Counter
from collections.abc import Iterator

from synthcheck.results import Check, Result
from synthcheck.wording import counted, listed, percent, printable

Line = list[tuple[str, str]]
"""Pieces of text, each with a Rich style."""

MOST_FAILURES = 25
MOST_WARNINGS = 12
STYLES = {
    "failed": "red",
    "fail": "red",
    "passed with warnings": "yellow",
    "warn": "yellow",
    "passed": "green",
}


def lines(result: Result) -> Iterator[Line]:
    """Lay a result out. Control characters in users' text are spelled out."""
    for line in _lines(result):
        yield [(printable(text), style) for text, style in line]


def plain_text(result: Result) -> str:
    """Give a result without colours."""
    return "\n".join("".join(text for text, _ in line) for line in lines(result))


def subject(check: Check, several_tables: bool) -> str:
    """Name what a check is about."""
    columns = " & ".join(check.columns)
    if columns and several_tables:
        return f"{check.table}: {columns}"
    return columns or str(check.table)


def _lines(result: Result) -> Iterator[Line]:
    statuses = Counter[str](check.status for check in result.checks)
    tally = [
        counted(statuses[s], noun)
        for s, noun in (("fail", "failure"), ("warn", "warning"))
        if statuses[s]
    ]
    name = f"  {result.name}" if result.name else ""
    yield [
        (result.verdict.upper(), f"bold {STYLES[result.verdict]}"),
        (name, "bold"),
        (f"  ({listed(tally)})" * bool(tally), ""),
    ]
    for area, score in result.scores.items():
        remarks = []
        if (expected := result.expected.get(area)) is not None:
            remarks.append(f"fresh real data would score {percent(expected)}")
        if area in result.fail_under:
            least = result.fail_under[area]
            remarks.append(
                f"{'meets' if (score or 0.0) >= least else 'below'} the required {least:g}"
            )
        shown = "nothing to score" if score is None else percent(score, 2)
        yield [
            (f"  {area.capitalize():<9}", ""),
            (shown, "bold"),
            (f"  ({'; '.join(remarks)})" * bool(remarks), "dim"),
        ]
    yield from _findings(result)
    yield []
    rows = [
        sum(getattr(size, side) for size in result.tables.values())
        for side in ("real_rows", "synthetic_rows")
    ]
    skipped = sum(check.status == "not_applicable" and not check.waived for check in result.checks)
    summary = f"{statuses['pass']:,} of {counted(len(result.checks), 'check')} passed"
    summary += f" and {skipped:,} did not apply" * bool(skipped)
    yield [(f"{summary}, on {rows[0]:,} real and {rows[1]:,} synthetic rows.", "")]
    if result.waived:
        waived = counted(sum(check.waived for check in result.checks), "check")
        yield [(f"Waived: {listed(result.waived)} ({waived}).", "")]
    for note in result.notes:
        yield [(note, "dim")]


def _findings(result: Result) -> Iterator[Line]:
    for status, most in (("fail", MOST_FAILURES), ("warn", MOST_WARNINGS)):
        # One broken column or table gives the same reason to many checks, which is said once.
        alike: dict[object, list[Check]] = {}
        for check in (check for check in result.findings if check.status == status):
            undefined = check.score == 0 and check.failed_rows is None
            alike.setdefault((check.table, check.message) if undefined else id(check), []).append(
                check
            )
        if alike:
            yield []
        seen = Counter[str]()
        for check, *others in alike.values():
            seen[check.area] += 1
            if seen[check.area] > most:
                continue
            also = f" and {counted(len(others), 'other check')}" * bool(others)
            yield [
                (status.upper(), f"bold {STYLES[status]}"),
                (f"  {subject(check, len(result.tables) > 1)}", "bold"),
                (f"  {check.metric}{also}", "dim"),
            ]
            yield [(f"      {check.message}", "")]
        if left_out := sum(max(count - most, 0) for count in seen.values()):
            rest = counted(left_out, "smaller failure" if status == "fail" else "smaller warning")
            yield [(f"      ... and {rest}; --json lists them all.", "dim")]
