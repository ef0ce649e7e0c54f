"""Results as JUnit XML, which fails exactly when the verdict does."""

from collections import Counter
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

from synthcheck.checks.catalogue import asked_columns
from synthcheck.evaluation.names import short_names
from synthcheck.metadata.model import DEFAULT_TABLE
from synthcheck.render.phrases import score_remarks, score_text
from synthcheck.results import Result
from synthcheck.wording import printable

Case = tuple[str, str, str, str]
"""The class, the name, the element that gives the outcome, and the message."""


def junit(results: Sequence[Result]) -> str:
    """Write a suite for each result, with a case for each check and each required score."""
    root = ElementTree.Element("testsuites", name="synthcheck")
    several = len(results) > 1
    names = short_names([result.name for result in results]) if several else ["synthetic"]
    for result, candidate in zip(results, names, strict=False):
        suite = ElementTree.SubElement(root, "testsuite", name=printable(candidate))
        seen = Counter[tuple[str, str]]()
        for group, name, outcome, message in _cases(result):
            group = f"{candidate}.{group}" if several else group
            seen[group, name] += 1
            repeat = f" #{seen[group, name]}" * (seen[group, name] > 1)
            case = ElementTree.SubElement(
                suite, "testcase", classname=printable(group), name=printable(name + repeat)
            )
            detail = ElementTree.SubElement(case, outcome)
            detail.text = printable(message)
            if outcome != "system-out":
                detail.set("message", detail.text)
    for element in (root, *root):
        for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    for suite in root:
        suite.set("skipped", str(len(suite.findall(".//skipped"))))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _cases(result: Result) -> Iterator[Case]:
    failures = set(map(id, result.failures))
    for check in result.checks:
        outcome, message = "system-out", " ".join(filter(None, [check.message, check.advice]))
        if check.status == "not_applicable":
            outcome = "skipped"
        elif id(check) in failures:
            outcome = "failure"
        elif check.is_finding:
            message = f"Warning: {message}"
        name = f"{check.metric}({', '.join(asked_columns(check))})"
        size = result.tables.get(check.table or "")
        table = check.table if size is None or size.named else DEFAULT_TABLE
        yield ".".join(filter(None, [check.area, table])), name, outcome, message
    for area, least in result.fail_under.items():
        score, missed = result.scores.get(area), area in result.missed
        remarks = score_remarks(result, area)
        if not missed and result.waived and (score or 0) < least:
            remarks = f"the required {least:g} does not apply to what is waived"
        yield (
            area,
            "score",
            "failure" if missed else "system-out",
            f"{score_text(score)}: {remarks}.",
        )
