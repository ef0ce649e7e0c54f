"""Holding a run to an earlier result. The method is described in docs/pipelines.md."""

import math
import os
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from synthcheck.checks.catalogue import asked_columns, class_of, title_of
from synthcheck.checks.score import FALSE_ALARM_RATE
from synthcheck.checks.significance import matters, rates_differ
from synthcheck.errors import InputError, InputTypeError
from synthcheck.evaluation.names import short_names
from synthcheck.results import Check, Result, load
from synthcheck.results.changes import KINDS, Baseline, Change, Kind
from synthcheck.results.result import TableSize
from synthcheck.summaries.base import gather
from synthcheck.version import __version__
from synthcheck.wording import counted, listed, percents, quote

STRICTER = 100_000
"""A new finding whose score has not moved must hold at a false alarm rate this much lower."""
GAP_IN_DEVIATIONS = 2.5
"""Chance puts a score about so many standard deviations below 1, or more."""

Subject = tuple[str, str | None, frozenset[str]]
Sizes = Mapping[str, TableSize]


def baselines_for(given: Any, names: Sequence[str | None]) -> dict[str | None, Result]:
    """Give each candidate its earlier result: the only one, or the one of its name."""
    if given is None:
        return {}
    earlier = load(given) if isinstance(given, str | os.PathLike) else given
    results = [earlier] if isinstance(earlier, Result) else earlier
    if not isinstance(results, list) or not all(isinstance(each, Result) for each in results):
        raise InputTypeError("A baseline is a result, or the path of one that was saved as JSON.")
    if len(results) == 1:
        return dict.fromkeys(names, results[0])
    theirs = [result.name for result in results]
    by_name = dict(zip([*short_names(theirs), *theirs], results * 2, strict=True))
    found = {}
    for name, short in zip(names, short_names(names), strict=True):
        if (result := by_name.get(name) or by_name.get(short)) is None:
            raise InputError(
                f"The baseline ranks {listed(map(quote, theirs), 5)}, and none of them is "
                f"{quote(name or 'this data')}. Give the result of one candidate."
            )
        found[name] = result
    return found


@dataclass(frozen=True)
class _Seen:
    """A check of one run, with its place there and the synthetic rows that it judged."""

    check: Check
    place: int
    rows: int

    @property
    def found(self) -> bool:
        waiver = self.check.waiver
        return self.check.is_finding or (waiver is not None and waiver.status in ("warn", "fail"))

    @property
    def gap(self) -> float | None:
        """How far the score is below that of fresh real data."""
        score, expected = self.check.score, self.check.expected
        return None if score is None else (1 if expected is None else expected) - score

    @property
    def variance(self) -> float:
        """A bound on the variance of the score from one generated table to the next."""
        by_chance = (1 - (self.check.expected or 1)) / GAP_IN_DEVIATIONS
        return max(0.25 / self.rows, by_chance**2)

    def could_hold(self, finding: Check) -> bool:
        """Tell whether the score has a real gap, of about the size of a finding or more."""
        return (self.gap or 0) >= max(finding.severity / 2, 2 * math.sqrt(self.variance))


async def against_baseline(
    checks: list[Check], sizes: Sizes, earlier: Result, is_strong: Callable[[int], Awaitable[bool]]
) -> tuple[list[Check], Baseline]:
    """List the changes, and fail each check that is clearly new or worse.

    `is_strong` tells whether the finding at a position holds at a much lower false alarm rate.
    """
    lone = len(sizes) == len(earlier.tables) == 1
    if not lone and sizes.keys().isdisjoint(earlier.tables):
        raise InputError(
            f"The baseline is about {listed(map(quote, earlier.tables), 5)}, and this run about "
            f"{listed(map(quote, sizes), 5)}. Give an earlier result for the same data."
        )
    pairs = list(_pairs(_seen(earlier.checks, earlier.tables, lone), _seen(checks, sizes, lone)))
    metrics, areas = {check.metric for check in earlier.checks}, {c.area for c in checks}

    def was_sought(check: Check) -> bool:
        known = earlier.release == __version__ or check.metric in metrics
        return known and check.area in earlier.areas

    compared = [
        (a, b) for a, b in pairs if (was_sought(b.check) if b else a and a.check.area in areas)
    ]
    alpha = FALSE_ALARM_RATE / 10 / max(len(compared), 1)
    found = await gather(_change(before, now, alpha, is_strong) for before, now in compared)
    changes = sorted(filter(None, found), key=lambda c: (KINDS.index(c.kind), not c.clear))
    checks = list(checks)
    for change in changes:
        if change.is_regression and change.check is not None:
            check = checks[change.check]
            since = "new since" if change.kind == "new" else "worse than in"
            message = f"{check.message} This is {since} the baseline."
            checks[change.check] = replace(check, status="fail", message=message)
    findings = [check for check in checks if check.is_finding]
    uncompared = sum(not was_sought(check) for check in findings)
    unchanged = len(findings) - uncompared - sum(change.kind != "gone" for change in changes)
    return checks, Baseline(earlier.name, earlier.release, changes, unchanged, uncompared)


def _seen(checks: Iterable[Check], sizes: Sizes, lone: bool) -> dict[Subject, list[_Seen]]:
    """Group checks by what they were asked, the worst first. A lone table's name plays no part."""
    by_subject = defaultdict(list)
    every = sum(size.synthetic_rows for size in sizes.values())
    for place, check in enumerate(checks):
        rows = size.synthetic_rows if (size := sizes.get(check.table or "")) else every
        rows = check.details.get("rows", rows)  # Those of the parent, if it blames parents.
        subject = check.metric, None if lone else check.table, frozenset(asked_columns(check))
        by_subject[subject].append(_Seen(check, place, max(rows, 1)))
    return {
        subject: sorted(some, key=lambda seen: (not seen.found, -seen.check.severity))
        for subject, some in by_subject.items()
    }


def _pairs(
    earlier: dict[Subject, list[_Seen]], current: dict[Subject, list[_Seen]]
) -> Iterator[tuple[_Seen | None, _Seen | None]]:
    """Pair each finding of either run with the other run's check of the same subject, if any."""
    for subject in current | earlier:
        theirs, ours = earlier.get(subject, []), current.get(subject, [])
        for rank in range(max(len(theirs), len(ours))):
            before = theirs[min(rank, len(theirs) - 1)] if theirs else None
            now = ours[rank] if rank < len(ours) else None
            was_found = before and before.check.is_finding and rank < len(theirs)
            if (now and now.check.is_finding) or (was_found and not (now and now.check.waived)):
                yield before, now


async def _change(
    before: _Seen | None,
    now: _Seen | None,
    alpha: float,
    is_strong: Callable[[int], Awaitable[bool]],
) -> Change | None:
    moved, figures = _movement(before, now, alpha) if before and now else (0, "")
    kind: Kind
    if now is None or not now.check.is_finding:
        assert before is not None
        kind, clear, check = "gone", moved < 0 or not figures, before.check
        figures = f"It is no longer a finding. {figures}".strip()
    elif before is None or not before.found:
        kind, check = "new", now.check
        # The earlier data may have had the same fault, just short of being a finding. The score
        # of a check that searches the columns would not show that.
        searches = class_of(check).asked is not None
        had_it = before is not None and (searches or before.could_hold(check))
        clear = check.status == "fail" or moved > 0 or (not had_it and await is_strong(now.place))
        figures = figures or "It was not found before."
    elif moved:
        kind, clear, check = "worse" if moved > 0 else "better", True, now.check
    else:
        return None
    title, place = title_of(check), now.place if now else None
    return Change(kind, clear, check.metric, check.table, check.columns, title, figures, place)


def _movement(before: _Seen, now: _Seen, alpha: float) -> tuple[int, str]:
    """Give 1 if a check is clearly worse, -1 if clearly better and else 0, with its figures."""
    old, new = before.check, now.check
    if old.failed_rows is not None and new.failed_rows is not None:
        were, are = min(old.failed_rows, before.rows), min(new.failed_rows, now.rows)
        was, share = were / before.rows, are / now.rows
        clear = rates_differ(were, before.rows, are, now.rows, alpha) and bool(
            matters(np.array(was), np.array(share))
        )
        if were or are:
            earlier = f"{were:,} of {before.rows:,}" if were else "none"
            figures = f"It blames {are:,} of {counted(now.rows, 'row')}, and blamed {earlier}."
            return clear * (1 if share > was else -1), figures
    if before.gap is None or now.gap is None or old.score is None or new.score is None:
        return 0, ""
    growth = now.gap - before.gap
    margin = math.sqrt(-2 * math.log(alpha) * (before.variance + now.variance))
    clear = abs(growth) >= max(margin, class_of(new).least_change)
    ours, theirs = percents(new.score, old.score)
    return clear * (1 if growth > 0 else -1), f"It scores {ours}, and scored {theirs}."
