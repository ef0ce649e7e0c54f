"""Invented categories, and their likely causes."""

from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from synthcheck.checks.base import ColumnCheck, Group
from synthcheck.checks.clusters import INDEPENDENT, Clusters
from synthcheck.checks.labels import unless_label
from synthcheck.checks.redaction import VALUES_EXAMINED, shareable
from synthcheck.checks.score import Cause, Context, Score, require_rows
from synthcheck.checks.significance import chance_all_synthetic, rates_differ
from synthcheck.checks.validity.corruptions import (
    Resemblance,
    is_placeholder,
    resemblances,
)
from synthcheck.checks.validity.missing_cells import NEW_MISSING
from synthcheck.checks.violations import AS_FEW, blame, blame_unless_real, passing
from synthcheck.columns.table import Field
from synthcheck.dataset.resolve import as_discrete, comparable
from synthcheck.metadata.model import DISCRETE
from synthcheck.results import Check
from synthcheck.sources.opening import open_column
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.counts.unseen import Unseen, unseen
from synthcheck.summaries.counts.values import ValueCounts, known_counts
from synthcheck.summaries.keys.entities import Rare, rarely_held
from synthcheck.summaries.keys.uniqueness import GroupSizes
from synthcheck.summaries.rows.matches import Rate
from synthcheck.summaries.rows.predicates import IsAmong
from synthcheck.summaries.rows.violations import FindViolations, Violations
from synthcheck.wording import counted, listed, out_of, quote

VALUES_NAMED = 6
OPEN_ENDED_FROM = 2
"""A column with so many values that occur once usually has new ones in a fresh sample."""
STRAY_VARIANTS = 2
"""Such a column was likely typed by people, so this many variants of a value only warn."""
FEW_PLACEHOLDERS = "A placeholder is likely the generator's own, but so few rows only warn."
ONE_HOLDER = "values that only one person or entity has"
GARBLED = Cause(
    "Garbled categories",
    "Have the generator choose among the real categories instead of writing them as text, or map "
    "these back.",
)
PLACEHOLDERS = Cause(
    "Placeholders among the categories",
    "Replace them with real categories or missing values, or drop these rows.",
)
INVENTED = Cause(
    "Invented categories",
    "Have the generator treat the column as a fixed set of categories, or drop these rows.",
)


class CategoryAdherence(ColumnCheck):
    question = "Is every category one that the real data has?"
    group = Group.DATA_VALIDITY
    cause = INVENTED
    picture = "distribution"
    sdtypes = DISCRETE

    async def measure(self) -> Score:
        declared = self.spec.range_values, self.spec.range_is_nullable
        score = await category_adherence(
            *await self.column.read(), *declared, clusters=self.clusters
        )
        return score if self.spec.range_values is not None else unless_label(self, score)


async def category_adherence(
    real: Field,
    synthetic: Field,
    range_values: Any = None,
    range_is_nullable: bool | None = None,
    *,
    clusters: Clusters = INDEPENDENT,
) -> Score:
    """Score the share of synthetic values that are real or declared ones."""
    allowed, nullable = real, range_is_nullable
    if range_values is not None:
        declared = open_column(range_values, "range_values")
        (allowed,) = (await as_discrete((declared,))).fields
        allowed = allowed.read(tidy=True) if real.parse_options.tidy else allowed
        real, synthetic, allowed = await comparable((real, synthetic, allowed))
        if nullable is None and (await CountNulls(real)).missing:
            nullable = True
    found = await unseen(synthetic, allowed, nullable)
    require_rows(found.rows)
    explain = partial(_explain, found, real, allowed, nullable, clusters)
    return Score((found.rows - found.count) / found.rows, explain=explain)


async def _explain(
    found: Unseen,
    real: Field,
    allowed: Field,
    nullable: bool | None,
    clusters: Clusters,
    context: Context,
) -> Check:
    """Name the values that are not allowed, and say whether fresh real data would bring as many."""
    declared = allowed.table is not real.table
    if not found.count:
        return passing(
            f"Every value {'is a declared one' if declared else 'occurs in the real column'}."
        )
    (violations, cells), (counts, valid) = await both(
        both(FindViolations(found.test), CountNulls(real)),
        gather(map(known_counts, (real, allowed))),
    )
    invented, n, m = violations.values.to_dict(), cells.rows, found.rows
    # By Good and Turing, the share of values with one holder is the share of new ones to expect.
    rare = await _rare_values(real, counts, clusters)
    once, new_rows = rare.once, 0.0 if declared else rare.once_rows * m / max(n, 1)
    alike = resemblances(list(invented)[:VALUES_EXAMINED], valid, new_rows)
    where = "not among the declared values" if declared else "not in the real column"
    message = f"{out_of(found.count, m, 'value', 'is', 'are')} {where}: "
    message += await _describe(invented, alike, real, counts, context)
    garbled = sum(invented[value] for value, each in alike.items() if each.corruption)
    cause = GARBLED if garbled else _cause(invented)
    if declared or (nullable is False and None in invented):
        own = await unseen(real, allowed, nullable)
        check = blame_unless_real(violations, m, message, cause, Rate(own.count, own.rows))
    elif (
        garbled > (STRAY_VARIANTS if once >= OPEN_ENDED_FROM else 0)
        or not n
        or await _too_many(violations, m, real, rare, clusters, context)
    ):
        check = blame(violations, m, message, "fail", cause)
    elif (
        cause is INVENTED and None not in invented and min(once, 1.5 * new_rows) >= OPEN_ENDED_FROM
    ):
        rare_ones = "one-off values" if once == rare.once_rows else ONE_HOLDER
        usual = (
            f"The real column has many {rare_ones}, so fresh real data would bring about "
            f"{new_rows:,.0f}."
        )
        check = blame(violations, m, f"{message} {usual}", "pass")
    else:
        excuse = FEW_PLACEHOLDERS if any(map(is_placeholder, invented)) else AS_FEW
        check = blame(violations, m, f"{message} {excuse}", "warn", cause)
    return replace(
        check, details=check.details | {"values": len(invented), "expected_rows": new_rows}
    )


async def _rare_values(real: Field, counts: ValueCounts | None, clusters: Clusters) -> Rare:
    """Count the real values that one or two entities hold, or else one or two rows."""
    if (keys := await clusters.keys()) is not None:
        return await rarely_held((real,), keys[0])
    if counts is not None:
        times = counts.present().counts
        once, twice = int((times == 1).sum()), int((times == 2).sum())
    else:
        sizes = (await GroupSizes((real,))).to_dict()
        once, twice = sizes.get(1, 0), sizes.get(2, 0)
    return Rare(once, twice, once, 2 * twice)


def _cause(invented: dict[Any, int]) -> Cause:
    if list(invented) == [None]:
        return NEW_MISSING
    placeholders = sum(rows for value, rows in invented.items() if is_placeholder(value))
    return PLACEHOLDERS if 2 * placeholders >= sum(invented.values()) else INVENTED


async def _too_many(
    violations: Violations, m: int, real: Field, rare: Rare, clusters: Clusters, context: Context
) -> bool:
    """Tell whether all new values together, or the commonest alone, are beyond chance."""
    (cells, counts), own = await both(
        both(CountNulls(real), known_counts(real)), clusters.effect(real)
    )
    new, test = violations.values.in_order(), violations.test
    first = int(new.counts.argmax())
    commonest = IsAmong(test.shown[0], new.values[first : first + 1])
    known = None if new.values[first] is None else own  # Gaps need not cluster as values do.
    effect, alone = await gather(clusters.violation_effect(t, known) for t in (test, commonest))
    n, count, most = cells.rows, violations.count, int(new.counts[first])
    usual = rare.once_rows + rare.twice_rows // 2
    effect = max(effect, own) if usual else effect
    more = count / m > usual / n and rates_differ(usual, n, count, m, 2 * context.alpha, effect)
    # Any real value of about that size might have been the one that the real sample missed.
    rivals = n if counts is None else 1 + np.count_nonzero(counts.counts <= 2 * most * n / m + 2)
    return more or bool(
        rivals * chance_all_synthetic(most / alone, n / alone, m / alone) < context.alpha
    )


async def nameable(
    invented: list[Any],
    alike: dict[Any, Resemblance],
    real: Field,
    counts: ValueCounts | None,
    context: Context,
) -> list[bool]:
    """Tell which invented values give nothing away, themselves or by what they resemble."""
    if context.reveal:
        return [True] * len(invented)
    meant = [alike[value].valid if value in alike else None for value in invented]
    safe = await gather(
        shareable(values, real, counts, context.private) for values in (invented, meant)
    )
    return [own and other for own, other in zip(*safe, strict=True)]


async def _describe(
    invented: dict[Any, int],
    alike: dict[Any, Resemblance],
    real: Field,
    counts: ValueCounts | None,
    context: Context,
) -> str:
    """List the commonest values that may be shown, and say which valid ones they resemble."""
    examined = list(invented)[:VALUES_EXAMINED]
    safe = await nameable(examined, alike, real, counts, context)
    shown = [value for value, fine in zip(examined, safe, strict=True) if fine][:VALUES_NAMED]
    parts = [f"{quote(value)} ({counted(invented[value], 'row')})" for value in shown]
    if rest := len(invented) - len(shown):
        parts.append(counted(rest, "other value" if shown else "distinct value"))
    sentences = [f"{listed(parts)}."]
    for value in [value for value in shown if value in alike][:3]:
        sentences.append(f"{quote(value)} {alike[value].words.format(quote(alike[value].valid))}.")
    unnamed = Counter(each.words for value, each in alike.items() if value not in shown)
    sentences += [
        f"A value not shown {words.format('a valid one')}." for words, _ in unnamed.most_common(2)
    ]
    if not all(safe):
        sentences.append("Values like a rare real one are shown only with reveal.")
    return " ".join(sentences)
