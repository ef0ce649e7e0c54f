"""A result as lines of text: the verdict, then the findings, worst first."""

from collections import Counter
from collections.abc import Iterator, Sequence

from synthcheck.render.phrases import (
    distinct_findings,
    ranking_rule,
    score_remarks,
    score_text,
    standing,
    subject,
    tally,
    totals,
)
from synthcheck.results import Result
from synthcheck.wording import counted, listed, printable

Line = list[tuple[str, str]]
"""Pieces of text, each with a Rich style."""

MOST_FAILURES = 25
MOST_WARNINGS = 12
MOST_FOR_A_CANDIDATE = 3
STYLES = {
    "failed": "red",
    "fail": "red",
    "passed with warnings": "yellow",
    "warn": "yellow",
    "passed": "green",
}


def lines(results: Sequence[Result]) -> Iterator[Line]:
    """Lay out a result, or rank several. Control characters in users' text are spelled out."""
    for line in _single(results[0]) if len(results) == 1 else _several(results):
        yield [(printable(text), style) for text, style in line]


def plain_text(results: Sequence[Result]) -> str:
    """Give results without colours."""
    return "\n".join("".join(text for text, _ in line) for line in lines(results))


def _heading(result: Result) -> Line:
    found = tally(result.checks)
    return [
        (result.verdict.upper(), f"bold {STYLES[result.verdict]}"),
        (f"  {result.name}" if result.name else "", "bold"),
        (f"  ({found})" * bool(found), ""),
    ]


def _single(result: Result) -> Iterator[Line]:
    yield _heading(result)
    for area in result.areas:
        if area in result.scores:
            shown, remarks = score_text(result.scores[area]), score_remarks(result, area)
        else:
            shown, remarks = standing(result, area)[1], ""
        yield [
            (f"  {area.capitalize():<9}", ""),
            (shown, "bold"),
            (f"  ({remarks})" * bool(remarks), "dim"),
        ]
    for status, most in (("fail", MOST_FAILURES), ("warn", MOST_WARNINGS)):
        if findings := list(_findings(result, status, most)):
            yield from ([], *findings)
    yield []
    yield [(totals(result), "")]
    yield from _remarks([result])


def _several(results: Sequence[Result]) -> Iterator[Line]:
    if not results:
        return
    areas = results[0].areas
    table = [[(heading, "dim") for heading in ("#", "Verdict", *map(str.capitalize, areas))]]
    for rank, result in enumerate(results, 1):
        row = [(str(rank), ""), (result.verdict.split()[0].upper(), STYLES[result.verdict])]
        for area in areas:
            status, words = standing(result, area)
            if area in result.scores:
                words = score_text(result.scores[area]) + " fails" * (status == "fail")
            row.append((words.partition(" and ")[0], STYLES.get(status, "")))
        table.append(row)
    widths = [max(len(text) for text, _ in column) for column in zip(*table, strict=True)]
    names = [("Candidate", "dim"), *((result.name or "", "bold") for result in results)]
    for row, name in zip(table, names, strict=True):
        cells = zip(row, widths, strict=True)
        yield [*((text.ljust(width + 2), style) for (text, style), width in cells), name]
    yield [(ranking_rule(results), "dim")]
    for result in results:
        yield []
        yield _heading(result)
        worst = result.findings[0].status if result.findings else "warn"
        yield from _findings(result, worst, MOST_FOR_A_CANDIDATE)
    yield []
    yield from _remarks(results)


def _remarks(results: Sequence[Result]) -> Iterator[Line]:
    if results[0].waived:
        waived = counted(sum(check.waived for r in results for check in r.checks), "check")
        yield [(f"Waived: {listed(results[0].waived)} ({waived}).", "")]
    for note in dict.fromkeys(note for result in results for note in result.notes):
        yield [(note, "dim")]


def _findings(result: Result, status: str, most: int) -> Iterator[Line]:
    """List up to `most` findings of each area."""
    seen = Counter[str]()
    for check, *others in distinct_findings(result):
        if check.status != status:
            continue
        seen[check.area] += 1
        if seen[check.area] > most:
            continue
        also = f" and {counted(len(others), 'other check')}" * bool(others)
        yield [
            (status.upper(), f"bold {STYLES[status]}"),
            (f"  {subject(check, result)}", "bold"),
            (f"  {check.metric}{also}", "dim"),
        ]
        yield [(f"      {check.message}", "")]
    if left_out := sum(max(count - most, 0) for count in seen.values()):
        rest = counted(left_out, "smaller failure" if status == "fail" else "smaller warning")
        yield [(f"      ... and {rest}; --html and --json list more.", "dim")]
