"""A result as lines of text: the verdict, then each problem with its findings, worst first."""

from collections.abc import Iterator, Sequence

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
    title,
    totals,
    waivers,
)
from synthcheck.results import Result
from synthcheck.results.changes import KINDS
from synthcheck.results.result import Problem
from synthcheck.wording import counted, listed, printable

Line = list[tuple[str, str]]
"""Pieces of text, each with a Rich style."""

MOST_FINDINGS = {"fail": 8, "warn": 3}
"""So many findings of a problem are listed."""
MOST_CHANGES = 5
PROBLEMS_OF_A_CANDIDATE = 3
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
    yield _heading(result)
    if near := closeness(result):
        yield [(f"  {near}", "")]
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
    yield from ([(f"  {sentence}", "dim")] for sentence in not_run(result, result.areas))
    yield from ([(f"  {sentence}", "")] for sentence in waivers([result]))
    yield from _changes(result, MOST_CHANGES)
    for problem in result.problems:
        yield from ([], *_problem(problem, result, MOST_FINDINGS[problem.status]))
    yield []
    yield [(totals(result), "")]
    yield from _remarks([result])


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
    names = [("Candidate", "dim"), *((result.name or "", "bold") for result in results)]
    for row, name in zip(table, names, strict=True):
        cells = zip(row, widths, strict=True)
        yield [*((text.ljust(width + 2), style) for (text, style), width in cells), name]
    yield [(ranking_rule(results), "dim")]
    for sentence in dict.fromkeys(s for result in results for s in not_run(result, areas)):
        yield [(sentence, "dim")]
    yield from ([(sentence, "")] for sentence in waivers(results))
    for result in results:
        yield []
        yield _heading(result)
        yield [(f"{reason_for_rank(results, result)} {closeness(result)}".strip(), "")]
        yield from _changes(result, 0)
        for problem in result.problems[:PROBLEMS_OF_A_CANDIDATE]:
            yield from _problem(problem, result, 0 if problem is not result.problems[0] else 1)
        if rest := result.problems[PROBLEMS_OF_A_CANDIDATE:]:
            yield [(f"      ... and {counted(len(rest), 'smaller problem')}.", "dim")]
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


def _problem(problem: Problem, result: Result, most: int) -> Iterator[Line]:
    """Give a problem's headline, up to `most` of its findings, its symptoms and what to do."""
    status = problem.status
    yield [(status.upper(), f"bold {STYLES[status]}"), (f"  {headline(problem, result)}", "bold")]
    if not most:
        return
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
        leaks = [title(check).lower() for check in symptoms if check.area == "privacy"]
        places = [subject(check, result) for check in symptoms if check.area != "privacy"]
        which = f", in {listed(dict.fromkeys(places), 4)}" if places else ""
        which += f"{'; and' if places else ':'} {'; '.join(dict.fromkeys(leaks))}" * bool(leaks)
        yield [
            (
                f"      It also explains {counted(len(symptoms), 'other finding')}{which}.",
                "dim",
            )
        ]
    if problem.advice:
        yield [("      What to do: ", "bold"), (problem.advice, "")]
