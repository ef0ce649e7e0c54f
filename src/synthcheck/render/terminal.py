"""A result as lines of text: the verdict, then each problem, in the detail that fits a screen."""

import math
from collections.abc import Iterable, Iterator, Sequence

from synthcheck.checks.catalogue import title_of
from synthcheck.evaluation.names import short_names
from synthcheck.render.headlines import choice, main_problems
from synthcheck.render.phrases import (
    PARTLY_CHECKED,
    change_text,
    closeness,
    headline,
    not_run,
    ranking_rule,
    reason_for_rank,
    score_remarks,
    score_text,
    since_baseline,
    standing,
    subject,
    tally,
    totals,
    waivers,
)
from synthcheck.results import Result
from synthcheck.results.changes import KINDS
from synthcheck.results.result import Problem
from synthcheck.wording import counted, listed, printable

Line = list[tuple[str, str]]
"""Pieces of text, each with a Rich style."""

SCREEN_HEIGHT, SCREEN_WIDTH = 50, 120
MOST_FINDINGS = {"fail": 8, "warn": 3}
"""So many findings of a problem are listed if there is room."""
SHORTENINGS = (("warn", 1), ("warn", 0), ("fail", 3))
"""While there is not, problems of a status list only so many, beginning with the smallest."""
MOST_CHANGES = 5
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
    found = counted(len(result.problems), "problem") * bool(result.problems)
    found += f", from {tally(result.checks)}" * (len(result.findings) > len(result.problems))
    return [
        (result.verdict.upper(), f"bold {STYLES[result.verdict]}"),
        (f"  {result.name}" if result.name else "", "bold"),
        (f"  ({found})" * bool(found), ""),
    ]


def _single(result: Result) -> Iterator[Line]:
    opening = list(_opening(result))
    closing: list[Line] = [[], [(totals(result), "")], *_remarks([result])]
    problems = [list(_problem(p, result, MOST_FINDINGS[p.status])) for p in result.problems]
    excess = _height([*opening, *closing]) + sum(map(_height, problems)) - SCREEN_HEIGHT
    if excess > 0 and any(len(p.findings) > 1 or p.status == "warn" for p in result.problems):
        closing.insert(1, [("--html and --json give every finding in full.", "dim")])
        excess += 1
    for status, most in SHORTENINGS:
        for at, problem in reversed(list(enumerate(result.problems))):
            if excess > 0 and problem.status == status and (at or most):
                shorter = list(_problem(problem, result, most))
                excess -= _height(problems[at]) - _height(shorter)
                problems[at] = shorter
    yield from opening
    for some in problems:
        yield from some
    yield from closing


def _height(some: Iterable[Line]) -> int:
    """Count the rows of a screen that some lines take."""
    return sum(math.ceil(sum(len(text) for text, _ in line) / SCREEN_WIDTH) or 1 for line in some)


def _opening(result: Result) -> Iterator[Line]:
    yield _heading(result)
    if near := closeness(result):
        yield [(f"  {near}", "")]
    yield from ([(f"  {sentence}", "")] for sentence in waivers([result]))
    yield from ([(f"  {sentence}", "dim")] for sentence in not_run(result, result.areas))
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
    yield from _changes(result, MOST_CHANGES)


def _several(results: Sequence[Result]) -> Iterator[Line]:
    if not results:
        return
    areas = results[0].areas
    table = [[(heading, "dim") for heading in ("#", "Verdict", *map(str.capitalize, areas))]]
    for rank, result in enumerate(results, 1):
        word, _, warnings = result.verdict.partition(" with ")
        word = ", ".join(
            filter(None, [word.upper(), "near miss" if result.near_miss else warnings])
        )
        row = [(str(rank), ""), (word, STYLES[result.verdict])]
        for area in areas:
            status, words = standing(result, area)
            if area in result.scores:
                words = score_text(result.scores[area]) + " fails" * (status == "fail")
            words = "partly run" if words == PARTLY_CHECKED else words
            row.append((words.partition(" and ")[0], STYLES.get(status, "")))
        table.append(row)
    widths = [max(len(text) for text, _ in column) for column in zip(*table, strict=True)]
    names = [("Candidate", "dim"), *((n, "bold") for n in short_names([r.name for r in results]))]
    for row, name in zip(table, names, strict=True):
        cells = zip(row, widths, strict=True)
        yield [*((text.ljust(width + 2), style) for (text, style), width in cells), name]
    yield [(ranking_rule(results), "dim")]
    answer, why = choice(results)
    yield [(f"{answer}. ", "bold"), (why, "")]
    skipped = [not_run(result, areas) for result in results]
    for sentence in dict.fromkeys(sentence for some in skipped for sentence in some):
        ranks = [f"#{rank}" for rank, some in enumerate(skipped, 1) if sentence in some]
        yield [(f"{listed(ranks)}: " * (len(ranks) < len(results)) + sentence, "dim")]
    yield from ([(sentence, "")] for sentence in waivers(results))
    for rank, result in enumerate(results, 1):
        yield []
        yield _heading(result)
        yield [(f"{reason_for_rank(results, result)} {closeness(result)}".strip(), "")]
        yield from _changes(result, 0)
        problems = main_problems(results, rank)
        for problem in problems:
            yield _headline(problem, result)
            if rank == 1 or (result.near_miss and problem.status == "fail"):
                yield from _advice(problem)
        if rest := len(result.problems) - len(problems):
            yield [(f"      ... and {counted(rest, 'other problem')}.", "dim")]
    yield []
    yield from _remarks(results)


def _changes(result: Result, most: int) -> Iterator[Line]:
    """Say what changed since the baseline, and list up to `most` changes of each kind."""
    if result.baseline is None:
        return
    yield [(f"  {since_baseline(result.baseline)}", "")]
    for kind in KINDS:
        changes = [change for change in result.baseline.changes if change.kind == kind]
        for change in changes[:most]:
            style = "red" if change.is_regression else "green" if change.clear else "dim"
            yield [(f"    {kind.capitalize():<7}", style), (change_text(change, result), "")]
        if most and (rest := changes[most:]):
            yield [(f"           ... and {len(rest):,} more.", "dim")]


def _remarks(results: Sequence[Result]) -> Iterator[Line]:
    for note in dict.fromkeys(note for result in results for note in result.notes):
        yield [(note, "dim")]


def _headline(problem: Problem, result: Result) -> Line:
    style = f"bold {STYLES[problem.status]}"
    return [(problem.status.upper(), style), (f"  {headline(problem, result)}", "bold")]


def _advice(problem: Problem) -> Iterator[Line]:
    if problem.advice:
        yield [("      What to do: ", "bold"), (problem.advice, "")]


def _problem(problem: Problem, result: Result, most: int) -> Iterator[Line]:
    """Give a problem's headline, up to `most` of its findings, its symptoms and what to do."""
    yield []
    if most:
        yield from (_headline(problem, result), *_findings(problem, result, most))
    else:
        metrics = ", ".join(dict.fromkeys(result.checks[at].metric for at in problem.findings))
        yield [*_headline(problem, result), (f" [{metrics}]", "dim")]
    yield from _advice(problem)


def _findings(problem: Problem, result: Result, most: int) -> Iterator[Line]:
    checks = [result.checks[at] for at in problem.findings]
    for check in checks[:most]:
        yield [
            (f"      {subject(check, result)}: ", "bold"),
            (check.message, ""),
            (f" [{check.metric}]", "dim"),
        ]
    if rest := checks[most:]:
        subjects = listed((subject(check, result) for check in rest), 4)
        yield [(f"      ... and {counted(len(rest), 'smaller finding')}, in {subjects}.", "dim")]
    if symptoms := [result.checks[at] for at in problem.symptoms]:
        leaks = [title_of(check).lower() for check in symptoms if check.area == "privacy"]
        places = [subject(check, result) for check in symptoms if check.area != "privacy"]
        which = f", in {listed(dict.fromkeys(places), 4)}" if places else ""
        which += f"{'; and' if places else ':'} {'; '.join(dict.fromkeys(leaks))}" * bool(leaks)
        yield [
            (
                f"      It also explains {counted(len(symptoms), 'other finding')}{which}.",
                "dim",
            )
        ]
