"""A score that is the mean of several: of columns, pairs, relationships or tables."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from synthcheck.columns.table import Table
from synthcheck.findings.checks import Outcome
from synthcheck.findings.diagnosis import Context, Diagnosis, Score
from synthcheck.summaries.base import gather
from synthcheck.wording import counted

PARTS_NAMED = 5
WORST_FIRST = ("fail", "warn", "pass", "not_applicable")


@dataclass(frozen=True)
class Part:
    """An outcome, its key in the breakdown, and its name in a sentence."""

    key: Any
    name: str
    outcome: Outcome


def mean(scores: Iterable[float]) -> float:
    """Average the scores that are not NaN; NaN if there are none."""
    present = [score for score in scores if not math.isnan(score)]
    return fmean(present) if present else math.nan


def breakdown_of(parts: Iterable[Part]) -> dict[Any, dict[str, Any]]:
    """Give each part's own breakdown."""
    return {p.key: {"score": p.outcome.score.value} | p.outcome.score.breakdown for p in parts}


def mean_of(
    parts: list[Part], breakdown: dict[Any, Any], area: str, private: tuple[Table, ...]
) -> Score:
    """Average some parts. The explanation has the worst part's status, and names the worst few."""

    async def explain(context: Context) -> Diagnosis:
        each = replace(context, checks=context.checks * len(parts), private=private)
        found = await gather(part.outcome.diagnose(each, area) for part in parts)
        ranked = sorted(
            zip(parts, found, strict=True),
            key=lambda pair: (WORST_FIRST.index(pair[1].status), -pair[1].severity),
        )
        findings = [pair for pair in ranked if pair[1].status in ("fail", "warn")]
        sentences = [f"In {p.name}: {d.message}" for p, d in (findings or ranked)[:PARTS_NAMED]]
        if rest := len(findings or ranked) - len(sentences):
            more = counted(rest, "smaller finding" if findings else "other part")
            sentences.append(f"Not listed: {more}.")
        expected = [d.expected for d in found if d.expected is not None]
        failed = [d.failed_rows for d in found if d.failed_rows is not None]
        return Diagnosis(
            ranked[0][1].status,
            " ".join(sentences),
            ranked[0][1].severity,
            fmean(expected) if expected else None,
            sum(failed) if failed else None,
        )

    return Score(mean(part.outcome.score.value for part in parts), breakdown, explain)
