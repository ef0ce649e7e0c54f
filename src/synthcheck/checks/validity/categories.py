"""Invented categories, and their likely causes."""

import unicodedata
from collections import Counter
from functools import partial
from typing import Any

from synthcheck.checks.base import ColumnCheck, Group
from synthcheck.checks.redaction import NEAR_EDITS, VALUES_EXAMINED, near, shareable
from synthcheck.checks.score import Cause, Context, Score, require_rows
from synthcheck.checks.significance import is_as_common_in_real
from synthcheck.checks.violations import NONE_REAL, blame_unless_real, passing
from synthcheck.columns.normalise import fold
from synthcheck.columns.table import Field
from synthcheck.columns.tagged import python_values
from synthcheck.dataset.resolve import as_discrete, comparable
from synthcheck.metadata.model import DISCRETE
from synthcheck.results import Check
from synthcheck.sources.opening import open_column
from synthcheck.summaries.base import both
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.counts.unseen import Unseen, unseen
from synthcheck.summaries.counts.values import ValueCounts, known_counts
from synthcheck.summaries.rows.matches import Rate
from synthcheck.summaries.rows.violations import FindViolations
from synthcheck.wording import counted, listed, out_of, quote

VALUES_NAMED = 6
MANY_SINGLES = 10
INVENTED = Cause(
    "Invented categories",
    "Have the generator treat the column as a fixed set of categories, or drop these rows.",
)


class CategoryAdherence(ColumnCheck):
    group = Group.DATA_VALIDITY
    cause = INVENTED
    picture = "distribution"
    sdtypes = DISCRETE

    async def measure(self) -> Score:
        declared = self.spec.range_values, self.spec.range_is_nullable
        return await category_adherence(*await self.column.read(), *declared)


async def category_adherence(
    real: Field, synthetic: Field, range_values: Any = None, range_is_nullable: bool | None = None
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
    explain = partial(_explain, found, real, allowed, nullable)
    return Score((found.rows - found.count) / found.rows, explain=explain)


async def _explain(
    found: Unseen, real: Field, allowed: Field, nullable: bool | None, context: Context
) -> Check:
    """Name the synthetic values that are not allowed, with their counts and causes."""
    declared = allowed.table is not real.table
    if not found.count:
        where = "is a declared one" if declared else "occurs in the real column"
        return passing(f"Every value {where}.")
    violations, counts = await both(FindViolations(found.test), known_counts(real))
    valid = await known_counts(allowed)
    invented = violations.values.to_dict()
    examined = list(invented)[:VALUES_EXAMINED]
    causes = _causes(examined, valid)
    safe = (
        [True] * len(examined)
        if context.reveal
        else await shareable(examined, real, counts, context.private)
    )
    shown = [value for value, fine in zip(examined, safe, strict=True) if fine][:VALUES_NAMED]
    meant = [causes[value][1] for value in shown if value in causes]
    if not context.reveal:
        fine = dict(zip(meant, await shareable(meant, real, counts, context.private), strict=True))
        shown = [value for value in shown if value not in causes or fine[causes[value][1]]]

    where = "not among the declared values" if declared else "not in the real column"
    message = f"{out_of(found.count, found.rows, 'value', 'is', 'are')} {where}"
    parts = [f"{quote(value)} ({counted(invented[value], 'row')})" for value in shown]
    if rest := len(invented) - len(shown):
        parts.append(counted(rest, "other value" if shown else "distinct value"))
    message += f": {listed(parts)}."
    for value in [value for value in shown if value in causes][:3]:
        cause, valid_value = causes[value]
        message += f" {quote(value)} {cause.format(quote(valid_value))}."
    unnamed = Counter(cause for value, (cause, _) in causes.items() if value not in shown)
    for cause, _ in unnamed.most_common(2):
        message += f" A value not shown {cause.format('a valid one')}."
    if not all(safe):
        message += " Values like a rare real one are shown only with reveal."
    if not declared and counts is not None and _is_open_ended(counts, found):
        message += (
            " The real column has so many one-off values that fresh real data would add new ones"
            " too. If it is free text, give it the sdtype 'text'."
        )
    real_rate = NONE_REAL
    if declared or nullable is False:
        own = await unseen(real, allowed, nullable)
        real_rate = Rate(own.count, own.rows)
    return blame_unless_real(violations, found.rows, message, real_rate)


def _is_open_ended(real: ValueCounts, found: Unseen) -> bool:
    """The share of values seen once estimates the share of new ones in a fresh sample."""
    singles = int((real.counts == 1).sum())
    return singles >= MANY_SINGLES and is_as_common_in_real(
        singles, real.rows, found.count, found.rows
    )


def _causes(invented: list[Any], valid: ValueCounts | None) -> dict[Any, tuple[str, Any]]:
    """Give, for each value that resembles a valid one, the difference and that valid value."""
    if valid is None:
        return {}
    known = python_values(valid.present().values.sort())
    folded = [fold(value) for value in known]
    numbers = {number: value for value in known if (number := _as_number(value)) is not None}
    causes = {}
    for value in invented:
        if value is None:
            continue
        twin = numbers.get(_as_number(value))  # type: ignore[arg-type]
        if twin is not None and isinstance(value, str) != isinstance(twin, str):
            stored = (
                "a number stored as text" if isinstance(value, str) else "text stored as a number"
            )
            causes[value] = (f"is {stored}, for {{}}", twin)
        elif twin is not None and isinstance(value, str):
            causes[value] = ("is the same number as {}, with other zeros or digits", twin)
        elif isinstance(value, str):
            closest = (known[place] for place in near(value, folded))
            match = next((other for other in closest if _difference(value, str(other))), None)
            if match is not None:
                causes[value] = (_difference(value, str(match)), match)
    return causes


def _as_number(value: Any) -> float | None:
    try:
        return float({"true": 1, "false": 0}.get(fold(value), value))
    except (TypeError, ValueError, OverflowError):
        return None


def _difference(text: str, valid: str) -> str:
    from rapidfuzz.distance import OSA

    if text.casefold() == valid.casefold():
        return "differs from {} only in letter case"
    if "".join(text.split()) == "".join(valid.split()):
        return "differs from {} only in its spaces"
    if unicodedata.normalize("NFKC", text) == unicodedata.normalize("NFKC", valid):
        return "differs from {} only in the Unicode form or width of its letters"
    if fold(text) == fold(valid):
        return "differs from {} only in letter case, spaces or accents"
    edits = OSA.distance(fold(text), fold(valid))
    if edits <= NEAR_EDITS and 3 * edits <= max(len(text), len(valid)):
        return "is a near miss of {}"
    return ""
