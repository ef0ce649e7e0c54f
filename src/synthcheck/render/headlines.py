"""The page's short answers: for a ranking, for a whole result, and for each area."""

from collections.abc import Sequence
from pathlib import PurePath

from synthcheck.evaluation.verdict import deciding_ground
from synthcheck.render.phrases import closeness, standing
from synthcheck.results import Result
from synthcheck.results.result import Problem
from synthcheck.wording import counted, percent

FAR_BELOW_FRESH = 0.1
REASONS_OF_A_CANDIDATE = 2

QUESTIONS = {
    "validity": "Is every value valid?",
    "quality": "Is it like the real data?",
    "rules": "Is every row possible?",
    "privacy": "Are real people hidden?",
    "utility": "Do analyses agree?",
}
STATUS_WORDS = {
    "fail": "Fails",
    "warn": "Warning",
    "pass": "Passes",
    "not_applicable": "Not checked",
}
SIGNS = {
    "fail": "\u2715",
    "leak": "\u2715",
    "near": "\u2715",
    "warn": "!",
    "pass": "\u2713",
    "not_applicable": "\u2013",
}
VERDICT_STATUS = {"failed": "fail", "passed with warnings": "warn", "passed": "pass"}


def summary(result: Result) -> str:
    """Say whether the data is fit for use."""
    if not result.passed:
        failing = sum(problem.status == "fail" for problem in result.problems)
        mend = f" {counted(failing, 'problem')} must be mended." * bool(failing)
        return closeness(result) or f"This synthetic data is not fit for use as it is.{mend}"
    score, expected = result.scores.get("quality"), result.expected.get("quality")
    if score is not None and expected is not None and expected - score >= FAR_BELOW_FRESH:
        return (
            f"Nothing fails outright, but take care. Its quality is {percent(score, 0)}, where "
            f"fresh real data would score {percent(expected, 0)}."
        )
    if result.findings:
        return closeness(result) or "Read the warnings to see whether they matter for your use."
    if any(check.waived for check in result.checks):
        return "Apart from what was waived, none of the checks that were run found a fault."
    return "None of the checks that were run found a fault."


def answer(result: Result, area: str) -> str:
    """Say in a few words what an area's checks found."""
    return standing(result, area)[1].capitalize() if area in result.areas else "Not asked for"


def choice(results: Sequence[Result]) -> tuple[str, str]:
    """Say which candidate to ship, and introduce what is wrong with it."""
    best, files = results[0], [PurePath(result.name or "").name for result in results]
    name = files[0] if len(set(files)) == len(files) and "." in files[0] else best.name
    if passing := sum(result.passed for result in results):
        how = f"It is the best of {passing} that pass" if passing > 1 else "It alone passes"
        how += ", but see its warnings first." if best.findings else "."
        if "privacy" not in best.areas:  # A plain copy of the real data would rank first.
            return f"Check the privacy of {name} before you ship it", how
        return f"Ship {name}", how
    if best.near_miss:
        return f"Repair {name}, then check it again", f"No candidate passes. {closeness(best)}"
    return "Ship none of these", f"No candidate passes. {name} ranks first, but it fails too."


def main_problems(results: Sequence[Result], rank: int) -> Sequence[Problem]:
    """Give a candidate's worst problem, then its worst in the area that decides its rank."""
    result = results[rank - 1]
    ground = (deciding_ground(results[rank - 2], result) if rank > 1 else None) or ""
    rest = sorted(
        result.problems[1:], key=lambda p: result.checks[p.findings[0]].area not in ground
    )
    return [*result.problems[:1], *rest][:REASONS_OF_A_CANDIDATE]
