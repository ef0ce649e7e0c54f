"""Dependencies in words, which name only the values that enough real rows share."""

from itertools import islice
from typing import Any

import numpy as np

from synthcheck.columns.tagged import python_values
from synthcheck.findings.disclosure import COMMON_FROM
from synthcheck.rules.facets import Facet
from synthcheck.summaries.rows.lookups import Answers, ByValue
from synthcheck.wording import counted, quote

VALUES_NAMED = 4
EXAMPLES_TRIED = 20


def _shareable(facet: Facet, reveal: bool) -> dict[int, object]:
    """Give the values that may be shown, by group."""
    assert isinstance(facet.real, ByValue)
    groups = np.flatnonzero(reveal | (facet.counts >= COMMON_FROM))
    return dict(zip(groups.tolist(), python_values(facet.real.values.gather(groups)), strict=True))


def dependency_claim(source: Facet, target: Facet, mutual: bool) -> str:
    """Say that one column determines another."""
    first, second = quote(source.column.name), quote(target.column.name)
    return (
        f"{first} and {second} determine each other" if mutual else f"{first} determines {second}"
    )


def dependency_example(
    source: Facet, target: Facet, answers: Answers, wrong_pairs: dict[Any, int], reveal: bool
) -> str:
    """Name a frequent wrong pair of values, and the right one."""
    sources, targets = _shareable(source, reveal), _shareable(target, reveal)
    group_of = {value: group for group, value in sources.items()}
    spelled = {value: value for value in targets.values()}  # True comes back as 1.
    for (value, wrong), count in islice(wrong_pairs.items(), EXAMPLES_TRIED):
        group = group_of.get(value)
        if group is None or not (reveal or answers.rows[group] >= COMMON_FROM):
            continue
        right = targets.get(int(answers.groups[group]))
        if right is not None and (reveal or wrong in spelled):
            return (
                f" For example, {quote(sources[group])} goes with {quote(right)}, "
                f"but has {quote(spelled.get(wrong, wrong))} in {counted(count, 'row')}."
            )
    return ""


def missing_claim(source: Facet, target: Facet, answers: Answers, reveal: bool) -> str:
    """Say when a column is missing, or when it is present if that is shorter."""
    subject, other = quote(target.column.name), quote(source.column.name)
    if source.is_null_flag:
        state = "missing" if answers.groups[1] else "present"
        return f"{subject} is missing exactly when {other} is {state}"
    present, missing = (np.flatnonzero(answers.groups == gap).tolist() for gap in (0, 1))
    state, groups = ("missing", missing) if len(missing) <= len(present) else ("present", present)
    shown = _shareable(source, reveal)
    if len(groups) > VALUES_NAMED or not all(group in shown for group in groups):
        values = f"has one of {len(groups):,} values" if groups[1:] else "has a certain value"
    else:
        values = "is " + " or ".join(quote(shown[group]) for group in groups)
    return f"{subject} is {state} exactly when {other} {values}"
