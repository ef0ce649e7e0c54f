"""The page's short answers: one sentence for the whole result, and one for each area."""

from collections.abc import Iterator

from synthcheck.checks.base import Group
from synthcheck.checks.catalogue import class_of
from synthcheck.render.phrases import is_unscorable, meets_threshold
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
INCOMPLETE = "some of its tables or columns are missing, empty or unusable"
QUALITY_GROUPS = {
    Group.COLUMN_SHAPES: ("column", "columns"),
    Group.COLUMN_PAIR_TRENDS: ("pair of columns", "pairs of columns"),
    Group.CARDINALITY: ("relationship", "relationships"),
    Group.INTERTABLE_TRENDS: ("pair across tables", "pairs across tables"),
}


def title(check: Check) -> str:
    """Name the kind of a finding in plain words."""
    if is_unscorable(check):
        return "Nothing to compare"
    return check.cause or class_of(check).cause.title or check.metric


def _failures(result: Result, area: str) -> Iterator[str]:
    """Word an area's failures. Of those that blame rows, the worst speaks for all."""
    failures = [c for c in result.findings if c.area == area and c.status == "fail"]
    scored = [c for c in failures if not is_unscorable(c) and c.group != Group.DATA_STRUCTURE]
    if len(scored) < len(failures):
        yield INCOMPLETE
    if not scored:
        return
    worst, size = scored[0], result.tables.get(scored[0].table or "")
    kinds = listed(dict.fromkeys(title(check).lower() for check in scored), 3)
    if not worst.failed_rows or size is None:
        yield f"it has {kinds}"
    elif area == "validity":
        faults = counted(
            sum(check.failed_rows or 0 for check in scored), "invalid entry", "invalid entries"
        )
        yield f"it has {faults}: {kinds}"
    else:
        share = worst.failed_rows / max(size.synthetic_rows, 1)
        many = percent(share, 0) if 0.01 <= share <= 1 else f"{worst.failed_rows:,}"
        rows = f"the rows of {worst.table}" if len(result.tables) > 1 else "its rows"
        yield f"{many} of {rows} {class_of(worst).harm}"


def summary(result: Result) -> tuple[str, list[str]]:
    """Say whether the data is fit for use, and give the main reasons."""
    reasons: list[str] = []
    for area in sorted(result.areas, key=lambda area: area != "privacy"):
        if area not in result.fail_under:
            reasons += _failures(result, area)
        elif not meets_threshold(result, area):
            least = percent(result.fail_under[area])
            reasons.append(f"its {area} score is below the required {least}")
    score, expected = result.scores.get("quality"), result.expected.get("quality")
    if score is not None and expected is not None and expected - score >= FAR_BELOW_FRESH:
        reasons.append(
            f"it is far from the real data: its quality is {percent(score, 0)}, "
            f"where fresh real data would score {percent(expected, 0)}"
        )
    sentences = [f"{reason[0].upper()}{reason[1:]}." for reason in dict.fromkeys(reasons)]
    if not result.passed:
        return "This synthetic data is not fit for use as it is.", sentences
    if reasons:
        return "Nothing fails outright, but take care.", sentences
    if result.findings:
        return "Read the warnings to see whether they matter for your use.", []
    return "None of the checks that were run found a fault.", []


def answer(result: Result, area: str) -> str:
    """Say what an area's checks found."""
    checks = [c for c in result.checks if c.area == area and c.status != "not_applicable"]
    found = [check for check in checks if check.is_finding]
    if not checks:
        return "Nothing here could be checked." if area in result.areas else "Not asked for."
    if not found:
        left = (c for c in result.checks if c.area == area and c.status == "not_applicable")
        caveats = filter(None, dict.fromkeys(class_of(check).unchecked for check in left))
        return " ".join([f"{counted(len(checks), 'check')} found nothing.", *caveats])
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
    return f"It differs beyond chance in {listed(parts)}."
