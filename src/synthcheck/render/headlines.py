"""The page's short answers: one sentence for the whole result, and one for each area."""

from synthcheck.checks.base import Group
from synthcheck.render.phrases import closeness, headline, standing
from synthcheck.results import Result
from synthcheck.wording import counted, listed, percent

FAR_BELOW_FRESH = 0.1

QUESTIONS = {
    "validity": "Is every value valid?",
    "quality": "Is it like the real data?",
    "rules": "Is every row possible?",
    "privacy": "Does it keep real people hidden?",
    "utility": "Does it give the same answers?",
}
STATUS_WORDS = {
    "fail": "Fails",
    "warn": "Warning",
    "pass": "Passes",
    "not_applicable": "Not checked",
}
SIGNS = {"fail": "\u2715", "warn": "!", "pass": "\u2713", "not_applicable": "\u2013"}
VERDICT_STATUS = {"failed": "fail", "passed with warnings": "warn", "passed": "pass"}
UNCHECKED = {
    "waived": "Every check here was waived.",
    "none to learn": "The real data shows no rule that could be checked.",
    "not checked": "Nothing here could be checked.",
}
QUALITY_GROUPS = {
    Group.COLUMN_SHAPES: ("column", "columns"),
    Group.COLUMN_PAIR_TRENDS: ("pair of columns", "pairs of columns"),
    Group.SEQUENCES: ("aspect of the sequences", "aspects of the sequences"),
    Group.CARDINALITY: ("relationship", "relationships"),
    Group.INTERTABLE_TRENDS: ("pair across tables", "pairs across tables"),
}


def summary(result: Result) -> tuple[str, list[str]]:
    """Say whether the data is fit for use, and give the main reasons."""
    reasons = [f"{headline(p, result)}." for p in result.problems if p.status == "fail"]
    for area in result.missed:
        if not any(check.area == area for check in result.failures):
            least = percent(result.fail_under[area])
            reasons.append(f"Its {area} score is below the required {least}.")
    if not result.passed:
        return closeness(result) or "This synthetic data is not fit for use as it is.", reasons
    score, expected = result.scores.get("quality"), result.expected.get("quality")
    if score is not None and expected is not None and expected - score >= FAR_BELOW_FRESH:
        far = (
            f"Its quality is {percent(score, 0)}, where fresh real data would score "
            f"{percent(expected, 0)}."
        )
        return "Nothing fails outright, but take care.", [far]
    if result.findings:
        return closeness(result) or "Read the warnings to see whether they matter for your use.", []
    return "None of the checks that were run found a fault.", []


def answer(result: Result, area: str) -> str:
    """Say what an area's checks found."""
    checks = [c for c in result.checks if c.area == area and c.status != "not_applicable"]
    found = [check for check in checks if check.is_finding]
    if not checks:
        if area not in result.areas:
            return "Not asked for."
        return UNCHECKED[standing(result, area)[1]]
    if not found:
        return f"{counted(len(checks), 'check')} found nothing."
    if area != "quality":
        return f"{len(found):,} of {counted(len(checks), 'check')} found faults." * (
            len(checks) > 1
        )
    parts = []
    for group, nouns in QUALITY_GROUPS.items():
        differing, every = (
            len({(c.table, *c.columns) for c in some if c.group == group})
            for some in (found, checks)
        )
        parts += [f"{differing:,} of {counted(every, *nouns)}"] * bool(differing)
    return f"It differs beyond chance in {listed(parts)}." if parts else ""
