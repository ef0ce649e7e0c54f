"""The page's short answers: one sentence for the whole result, and one for each area."""

from synthcheck.render.phrases import meets_threshold, standing
from synthcheck.results import Check, Result
from synthcheck.wording import counted, listed, percent

FAR_BELOW_FRESH = 0.1

QUESTIONS = {
    "validity": "Is every value valid?",
    "quality": "Is it like the real data?",
    "rules": "Is every row possible?",
    "privacy": "Is it free of copies?",
}
STATUS_WORDS = {
    "fail": "Fails",
    "warn": "Warning",
    "pass": "Passes",
    "not_applicable": "Not checked",
}
SIGNS = {"fail": "\u2715", "warn": "!", "pass": "\u2713", "not_applicable": "\u2013"}
VERDICT_STATUS = {"failed": "fail", "passed with warnings": "warn", "passed": "pass"}
FAILURES = {
    "validity": "it has invalid data",
    "quality": "part of it cannot be compared",
    "rules": "it has rows that break the real data's rules",
    "privacy": "it gives away real records or identifiers",
}
TITLES = {
    "BoundaryAdherence": "Values out of range",
    "CardinalityBoundaryAdherence": "Too few or too many children",
    "CardinalityShapeSimilarity": "Numbers of children differ",
    "CategoryAdherence": "Invented categories",
    "ContingencySimilarity": "Columns go together differently",
    "CorrelationSimilarity": "Columns go together differently",
    "DatetimeFormatAdherence": "Dates in the wrong format",
    "KSComplement": "Distribution differs",
    "KeyUniqueness": "Repeated or missing keys",
    "MissingValueSimilarity": "Share of missing values differs",
    "ReferentialIntegrity": "References to nothing",
    "RegexFormatAdherence": "Keys in the wrong format",
    "TVComplement": "Shares of categories differ",
    "TableStructure": "Columns or tables do not match",
}
AREA_TITLES = {"rules": "Rule broken", "privacy": "Too close to real records"}
QUALITY_GROUPS = {
    "Column Shapes": ("column", "columns"),
    "Column Pair Trends": ("pair of columns", "pairs of columns"),
    "Cardinality": ("relationship", "relationships"),
    "Intertable Trends": ("pair across tables", "pairs across tables"),
}


def title(check: Check) -> str:
    """Name the kind of a finding in plain words."""
    return TITLES.get(check.metric) or AREA_TITLES.get(check.area, check.metric)


def summary(result: Result) -> str:
    """Say in a sentence or two whether the data is fit for use, and why."""
    reasons = [
        f"its {area} score is below the required {percent(result.fail_under[area])}"
        if area in result.fail_under and not meets_threshold(result, area)
        else FAILURES[area]
        for area in sorted(result.areas, key=lambda area: area != "privacy")
        if standing(result, area)[0] == "fail"
    ]
    score, expected = result.scores.get("quality"), result.expected.get("quality")
    gap = ""
    if score is not None and expected is not None and expected - score >= FAR_BELOW_FRESH:
        gap = (
            f"far from the real data: its quality is {percent(score, 0)}, "
            f"where fresh real data would score {percent(expected, 0)}."
        )
    if reasons:
        return f"Not fit for use as it is: {listed(reasons)}." + f" It is also {gap}" * bool(gap)
    if gap:
        return f"No check fails outright, but the synthetic data is {gap}"
    if result.findings:
        return "Nothing decides against it. Read the warnings to see if they matter for your use."
    return "None of the checks that were run found a fault."


def answer(result: Result, area: str) -> str:
    """Say what an area's checks found."""
    checks = [c for c in result.checks if c.area == area and c.status != "not_applicable"]
    found = [check for check in checks if check.is_finding]
    if not checks:
        return "Nothing here could be checked." if area in result.areas else "Not asked for."
    if not found:
        return f"{counted(len(checks), 'check')} found nothing."
    if area != "quality":
        return f"{len(found):,} of {counted(len(checks), 'check')} found faults."
    parts = []
    for group, nouns in QUALITY_GROUPS.items():
        differing, every = (
            len({(c.table, *c.columns) for c in some if c.group == group})
            for some in (found, checks)
        )
        parts += [f"{differing:,} of {counted(every, *nouns)}"] * bool(differing)
    return f"It differs beyond chance in {listed(parts)}."
