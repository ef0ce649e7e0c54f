"""Which columns hold personal identifiers, and whether real ones reappear."""

from dataclasses import replace

from synthcheck.checks.base import ColumnCheck, Group
from synthcheck.checks.privacy.base import Evidence, judge_matches, own_keys, read_sides
from synthcheck.checks.score import Cause, Context, Score, Undefined, require_rows
from synthcheck.columns.table import Field
from synthcheck.dataset.database import MatchedColumn
from synthcheck.dataset.hints import words
from synthcheck.results import Check
from synthcheck.summaries.base import both
from synthcheck.summaries.counts.nulls import CountNulls, height, kind_of
from synthcheck.summaries.counts.numbering import Numbering
from synthcheck.summaries.counts.text import Containing
from synthcheck.summaries.numeric.extent import Extent
from synthcheck.summaries.rows.matches import Matches, SameValue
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
LONG_NUMBER = 1_000_000
SPARSEST_COUNTER = 100
REAL_IDENTIFIERS = Cause(
    "Real identifiers",
    "Keep this column out of the generator's training, and fill it with made-up values.",
)


class IdentifierReuse(ColumnCheck):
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
            return await kind_of(real) == "number" and (await Extent(real)).low >= LONG_NUMBER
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
        rule = SameValue(await read_sides([column]), addresses=personal)
        rates, rows = await both(Matches(rule), height(column.synthetic.table))
        evidence = Evidence(*rates)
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
            never_repeats = not evidence.twins.hits and not evidence.holdout.hits
            message = f"{out_of(found, rows, 'row', 'holds', 'hold')} a value of the real column."
            doubtful = False
            if personal:
                fails, reason = True, "Each such value can point to a real person."
            elif never_repeats and (declared or await _is_long(rule.sides[0][0])):
                # Real tables repeat a text now and then, and very seldom an id.
                is_id = column.spec.sdtype != "text"
                fails = declared or (is_id and found > 1) or evidence.is_excess(context)
                doubtful, reason = True, "No real value repeats, so each singles out a real row."
            else:
                fails = evidence.is_excess(context)
                reason = evidence.comparison() + " That is no clear excess." * (not fails)
            lookup = None if personal or declared else column.table
            cause = REAL_IDENTIFIERS if fails or doubtful else None
            check = await judge_matches(rule, evidence, rows, f"{message} {reason}", cause, lookup)
            return replace(check, status="warn") if cause and not fails else check

        return Score(1 - found / rows, explain=explain)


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
