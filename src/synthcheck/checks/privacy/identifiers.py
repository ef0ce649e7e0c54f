"""Which columns hold personal identifiers, and whether real ones reappear."""

import math
from dataclasses import dataclass, replace

from synthcheck.checks.base import ColumnCheck, Group
from synthcheck.checks.privacy.base import (
    Evidence,
    judge_matches,
    lookup_name,
    own_keys,
    read_sides,
)
from synthcheck.checks.privacy.people import people_keys
from synthcheck.checks.score import Cause, Context, Score, Undefined, require_rows
from synthcheck.columns.table import Field
from synthcheck.dataset.database import MatchedColumn
from synthcheck.dataset.hints import words
from synthcheck.dataset.infer import holds_long_numbers
from synthcheck.results import Check
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import CountNulls, height, kind_of
from synthcheck.summaries.counts.numbering import Numbering
from synthcheck.summaries.counts.text import Containing
from synthcheck.summaries.keys.uniqueness import Uniqueness
from synthcheck.summaries.rows.matches import CodeForm, CodeForms, SameValue
from synthcheck.wording import out_of

UNLABELLED = frozenset({"id", "text", "unknown"})
"""The sdtypes without a distribution that do not say that a column is personal."""
ONE_PERSON = frozenset(
    {"email", "phone", "telephone", "mobile", "msisdn", "ssn", "itin", "passport", "iban", "bban"}
    | {"card", "vin", "plate", "ipv4", "ipv6", "ip", "mac", "address"}
)
"""The last words of sdtypes and column names whose every value points to a person or a home."""
FILLERS = frozenset({"number", "no", "nr", "public", "private"})
LONG_TEXT = r"(?s)^.{7}"
SPARSEST_COUNTER = 100
FEWEST_FOR_FIXED_PLACES = 100
SPARSE, CROWDED = 0.01, 0.25
"""Shares of all possible codes. Where more than the second are real, chance excuses no match."""
MOST_NARROWING = 30
"""Codes in use may be this many times fewer than their form allows, as with area codes."""
UNUSUAL = 0.05
REAL_IDENTIFIERS = Cause(
    "Real identifiers",
    "Keep this column out of the generator's training, and fill it with made-up values.",
)


class IdentifierReuse(ColumnCheck):
    question = "Are real names, emails or other identifiers reused?"
    group = Group.PERSONAL_IDENTIFIERS
    cause = REAL_IDENTIFIERS

    async def applies(self) -> bool:
        """Tell whether to search a column. Counters and short keys are labels, not people."""
        column, references = self.column, self.scope.database.metadata.references(self.table.name)
        is_key, is_reference = column.name in own_keys(self.table), column.name in references
        if column.absent or column.spec.pii is False:
            return False
        if _is_declared(column):
            return True
        named = _points_to_one_person(column)
        if is_reference or (column.spec.statistical and not (named and column.spec.continuous)):
            return False
        real, _ = await column.read()
        if column.spec.continuous:
            return await kind_of(real) == "number" and await holds_long_numbers(real)
        if named:
            return True
        if await kind_of(real) != "text":
            return False
        if column.spec.sdtype == "text":
            return True
        return not await _is_counter(real) and (not is_key or await _is_long(real))

    async def measure(self) -> Score:
        """Score the share of synthetic rows whose cell is not one of the real column's values."""
        column = self.column
        personal, declared = _points_to_one_person(column), _is_declared(column)
        sides, owners = await both(
            read_sides([column]), people_keys(self.scope.database, self.table.name)
        )
        rule = SameValue(sides, addresses=personal, owners=owners)
        evidence, rows = await both(Evidence.of(rule), height(column.synthetic.table))
        if not evidence.twins.rows:
            raise Undefined("real", "The real column has no values to look for.")
        if not (personal or declared) and evidence.twins.share > 0.5:
            raise Undefined("real", "Most real values repeat, so they do not identify a row.")
        require_rows(rows)
        found = int(evidence.copies.hits)

        async def explain(context: Context) -> Check:
            if not found:
                return await judge_matches(
                    rule, evidence, rows, "No real value reappears.", None, None
                )
            message = f"{out_of(found, rows, 'row', 'holds', 'hold')} a value of the real column."
            fails, doubtful, reason = await _weigh(column, rule, evidence, context)
            lookup = None if personal or declared else lookup_name(self.table, self.scope.database)
            cause = REAL_IDENTIFIERS if fails or doubtful else None
            check = await judge_matches(rule, evidence, rows, f"{message} {reason}", cause, lookup)
            return replace(check, status="warn") if cause and not fails else check

        return Score(1 - found / rows, explain=explain)


async def _weigh(
    column: MatchedColumn, rule: SameValue, evidence: Evidence, context: Context
) -> tuple[bool, bool, str]:
    """Tell whether some matches fail, whether they deserve a look in any case, and why."""
    personal, declared = _points_to_one_person(column), _is_declared(column)
    real, synthetic = rule.sides[0][0], rule.sides[1][0]
    excess, never_repeats = (
        evidence.is_excess(context),
        not evidence.twins.hits + evidence.holdout.hits,
    )
    is_text = await kind_of(real) == "text"
    singles_out = never_repeats and (await _is_long(real) if is_text else declared)
    if not (personal or singles_out):
        return excess, False, evidence.comparison() + " That is no clear excess." * (not excess)
    luck = await _luck(real, synthetic, evidence)
    if luck is not None:
        if luck.repeats_are_chance and not excess:
            return False, False, f"{evidence.comparison()} That is no clear excess."
        if luck.p_value > context.alpha:
            amount = f"about {luck.rows:,.0f}" if luck.rows >= 1 else "one now and then"
            reason = f"Values of this form that are made up at random would give {amount}."
            if luck.p_value > UNUSUAL:
                return False, False, f"{reason} That is no clear excess."
            return False, True, f"{reason} That many is unusual, but could be chance."
    if personal:
        reason = "Each such value can point to a real person."
        if evidence.fresh and not excess:
            reason += (
                " Real rows share values at least about as often, so this need not mean that rows"
                " were copied. But a value that is shared is no less real."
            )
        return True, True, reason
    # Real tables repeat a name or a text now and then, and very seldom an id.
    is_id = luck is not None or column.spec.sdtype in ("id", "uuid4")
    is_id |= column.spec.sdtype == "unknown" and not declared
    fails = excess or (is_id and (declared or evidence.copies.hits > 1))
    if rule.owners:
        return fails, True, "No two real entities share a value, so each singles one out."
    return fails, True, "No real value repeats, so each singles out a real row."


@dataclass(frozen=True)
class _Luck:
    """The matches that made-up codes would have, and the chance of as many as there are.

    More real repeats than the form explains show that fewer codes are in use, and then measure
    the chance. Far more are the same people again, and excuse nothing.
    """

    rows: float
    p_value: float
    repeats_are_chance: bool


async def _luck(real: Field, synthetic: Field, evidence: Evidence) -> _Luck | None:
    """Weigh the matches of codes. Words and emails have no form that bounds their number."""
    forms = (await CodeForms(real)).values()
    cells = sum(form.cells for form in forms)
    if cells <= evidence.twins.rows / 2:
        return None
    ours, theirs = await gather(Uniqueness((field,)) for field in (real, synthetic))

    def share_taken(fixed: bool) -> float:
        return ours.distinct * sum((f.cells / cells) ** 2 / _capacity(f, fixed) for f in forms)

    chance, narrow = share_taken(False), share_taken(True)
    # A counter fills its few varying places too, but unlike random draws it never repeats.
    is_drawn = narrow <= SPARSE or narrow / 4 <= evidence.twins.share <= CROWDED
    if ours.distinct >= FEWEST_FOR_FIXED_PLACES and is_drawn:
        chance = narrow
    if chance > CROWDED:
        return None
    rows_per_value = max(evidence.copies.rows / theirs.distinct, 1)
    expected = chance * evidence.copies.rows
    seen = evidence.holdout if evidence.holdout.rows else evidence.twins
    per_event = 1 if evidence.holdout.rows else 2  # Twins come in pairs.
    narrower = _at_least(math.ceil(seen.hits / per_event), chance * seen.rows / per_event) < UNUSUAL
    return _Luck(
        expected,
        _at_least(math.ceil(evidence.copies.hits / rows_per_value), expected / rows_per_value),
        narrower and evidence.fresh <= min(MOST_NARROWING * chance, CROWDED),
    )


def _capacity(form: CodeForm, fixed: bool) -> int:
    """Count the codes of a form. With `fixed`, a place that never varies has one choice."""

    def choices(low: str, high: str) -> int:
        if high < "0" or (fixed and low == high):
            return 1
        return 10 if high <= "9" else 26 if low >= "A" else 36

    return math.prod(map(choices, form.low.decode(), form.high.decode(), strict=True))


def _at_least(count: int, mean: float) -> float:
    """Bound, closely, the chance that a Poisson count is this high."""
    if count <= mean:
        return 1.0
    exactly = math.exp(count * math.log(mean) - mean - math.lgamma(count + 1))
    return min(exactly / (1 - mean / (count + 1)), 1.0)


def _is_declared(column: MatchedColumn) -> bool:
    spec = column.spec
    return spec.pii or not (spec.statistical or spec.sdtype in UNLABELLED)


def _points_to_one_person(column: MatchedColumn) -> bool:
    """Recognise `email`, `credit_card_number` and `homePhone`, as an sdtype or else as a name."""
    spec = column.spec
    label = column.name if spec.statistical or spec.sdtype in UNLABELLED else spec.sdtype
    return not ONE_PERSON.isdisjoint([word for word in words(label) if word not in FILLERS][-1:])


async def _is_counter(real: Field) -> bool:
    counter, cells = await both(Numbering(real), CountNulls(real))
    return (
        counter is not None
        and counter.cells >= 0.9 * cells.values
        and counter.capacity <= SPARSEST_COUNTER * counter.cells
    )


async def _is_long(real: Field) -> bool:
    """Tell whether most texts are too long to be hit on by luck."""
    long, cells = await both(Containing(real, LONG_TEXT), CountNulls(real))
    return long > cells.values / 2
