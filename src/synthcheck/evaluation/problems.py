"""Grouping findings by their cause, so that a long list reads as a few problems."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from synthcheck.checks.base import Group
from synthcheck.checks.privacy.exact_copies import COPIES
from synthcheck.checks.quality.distribution import SHAPE, TAILS
from synthcheck.checks.rules.steps import NOT_ROUNDED
from synthcheck.results import Check, Status
from synthcheck.results.check import STATUSES
from synthcheck.results.result import Problem

OF_SEQUENCES = Group.SEQUENCES, Group.SEQUENCE_RULES
SEQUENCES = frozenset(OF_SEQUENCES)
"""Stands for a table's sequences, where the subject of a finding is otherwise some columns."""


def group_findings(checks: Sequence[Check]) -> list[Problem]:
    """Give a problem for each cause, worst first, with the findings that follow from it."""
    found = sorted(
        (at for at, c in enumerate(checks) if c.is_finding), key=lambda at: _order(checks[at])
    )
    explaining: dict[tuple[str | None, frozenset[str]], list[int]] = defaultdict(list)
    problems: dict[tuple[Status, str | None], Problem] = {}
    home: dict[int, Problem] = {}
    # A possible root is placed before the findings that it may explain.
    for at in sorted(
        found,
        key=lambda at: (
            not checks[at].sweeping,
            len(checks[at].columns) * checks[at].sweeping,
            checks[at].area == "utility",
            checks[at].area == "quality",
            checks[at].group == Group.SEQUENCES,
            checks[at].area == "privacy" and not _is_of_whole_rows(checks[at]),
            checks[at].area == "privacy" and checks[at].cause != COPIES.title,
        ),
    ):
        check = checks[at]
        roots = (root for subject in _subjects(check) for root in explaining.get(subject, ()))
        root = next((root for root in roots if _explains(checks[root], check)), None)
        if root is not None:
            home[root].symptoms.append(at)
            continue
        empty = Problem(check.status, check.cause, check.advice, [])
        home[at] = problems.setdefault((check.status, check.cause), empty)
        home[at].findings.append(at)
        explaining[check.table, frozenset(check.columns)].append(at)
        if check.group in OF_SEQUENCES and check.status == "fail":
            explaining[check.table, SEQUENCES].append(at)
    return sorted(problems.values(), key=lambda problem: _order(checks[problem.findings[0]]))


def _order(check: Check) -> tuple[bool, bool, float]:
    """Put failures before warnings, and in each a leak first."""
    return check.status != "fail", check.area != "privacy", -check.severity


def _is_of_whole_rows(check: Check) -> bool:
    return check.group == Group.COPIED_ROWS and not check.columns


def _subjects(check: Check) -> Iterator[tuple[str | None, frozenset[str]]]:
    """Give what a check is about: its table, each of its columns, and those together."""
    yield check.table, frozenset()
    for column in check.columns:
        yield check.table, frozenset([column])
        parent, _, name = column.partition(".")
        yield from ((parent, frozenset()), (parent, frozenset([name]))) if name else ()
    yield check.table, frozenset(check.columns)
    if check.group in OF_SEQUENCES:
        yield check.table, SEQUENCES
    if check.group == Group.DETECTION:
        yield from ((check.table, frozenset(pair)) for pair in combinations(check.columns, 2))


def _explains(root: Check, check: Check) -> bool:
    """Tell whether a finding on a subject of another would go away with it."""
    if STATUSES.index(check.status) < STATUSES.index(root.status):
        return False
    if check.area == "privacy":
        large = _is_of_whole_rows(root) and root.severity >= check.severity / 3
        return large and root.status == "fail" and check.group != Group.PERSONAL_IDENTIFIERS
    if root.sweeping and root.columns:
        return True
    if root.group in OF_SEQUENCES and (check.group in OF_SEQUENCES or not root.sweeping):
        return check.group in OF_SEQUENCES and _explains_sequences(root, check)
    if check.group == Group.SEQUENCES and root.group == Group.COLUMN_SHAPES:
        return root.severity >= check.severity / 2  # Other values start and follow differently.
    if root.sweeping:  # Wrong values stay wrong, however well the table's rows are mended.
        return check.area in ("quality", "utility") or check.cause == root.cause
    if check.group == Group.DETECTION:  # It sees whatever else is wrong with its columns.
        large = root.severity >= check.severity / 3
        return bool(root.columns) and root.area not in ("privacy", "utility") and large
    if root.cause == NOT_ROUNDED.title and check.cause in (SHAPE.title, TAILS.title):
        return False  # Rounding moves each value too little to mend a shift.
    same_columns = root.columns and set(root.columns) == set(check.columns)
    as_large = root.failed_rows and root.severity >= check.severity / 3
    return bool(same_columns and as_large and check.area == "quality" != root.area)


def _explains_sequences(root: Check, check: Check) -> bool:
    """Do `_explains` for two findings about one table's sequences. A failure explains most."""
    if root.status == "fail":
        return root.sweeping or check.status == "warn"
    return check.group == Group.SEQUENCES and root.severity >= check.severity / 3
