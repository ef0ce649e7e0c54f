"""What the privacy checks share: the columns that they compare, and how many matches are chance.

The method is described in docs/privacy.md.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from synthcheck.checks.score import Cause, Context, Undefined, judged
from synthcheck.checks.significance import log_likelihood_ratio
from synthcheck.checks.violations import blame
from synthcheck.columns.column import Column
from synthcheck.columns.table import Fields
from synthcheck.dataset.database import Database, MatchedColumn, MatchedTable, StoredLink
from synthcheck.dataset.resolve import resolve_types
from synthcheck.metadata import Name, Relationship
from synthcheck.results import Check
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import height
from synthcheck.summaries.neighbours.blocks import collision_rate
from synthcheck.summaries.rows.distinct import Rows
from synthcheck.summaries.rows.equality import value_hashes
from synthcheck.summaries.rows.matches import IsCopy, Matches, MatchesByOwner, Rate, SameRow
from synthcheck.summaries.rows.violations import FindViolations
from synthcheck.wording import counted, percent, printable

FEWEST_DISTINCTIVE = 30
FEWEST_ENTITIES = 10
LEAST_CHANCE = 0.05
CLEAR_RATIO = 0.25
CLEAR_SHARE = 0.05
"""An excess is clear from a quarter of the expected share, or from so much of all rows."""


def own_keys(table: MatchedTable) -> set[Name]:
    """Give the columns that label rows. The parts of a composite key, such as a date, are data."""
    return table.spec.unique_columns | {table.spec.sequence_key}


def record_columns(table: MatchedTable, database: Database) -> list[MatchedColumn]:
    """Give the columns that make a record. A copy with a new key and a fake name is still one."""
    keys = own_keys(table) | database.metadata.references(table.name)
    columns = [c for c in table.statistical() if c.name not in keys and not c.spec.pii]
    if not columns:
        raise Undefined(
            "real",
            "There are no numbers, dates or categories to compare rows by: "
            "keys, free text and personal identifiers are left out.",
        )
    if all(column.absent for column in columns):
        raise Undefined("synthetic", "The synthetic table has none of the columns to compare.")
    return [column for column in columns if not column.absent]


def are_distinctive(sample: Rows, n: int) -> bool:
    """Tell that a fresh row would hardly equal one of n like these, if columns were unrelated."""
    rates = (collision_rate(value_hashes([Column(values)])) for values in sample.columns)
    return (
        len(sample) >= FEWEST_DISTINCTIVE and n * math.prod(r + 1 / n for r in rates) < LEAST_CHANCE
    )


def inconclusive(check: Check, reason: str) -> Check:
    """Mark a check that passes only because it could not have seen a leak."""
    return replace(check, details=check.details | {"inconclusive": reason})


def lookup_name(table: MatchedTable, database: Database) -> str | None:
    """Name a table that could be a lookup table, as one of several can."""
    return table.name if len(database.tables) > 1 else None


def by_name(columns: Iterable[MatchedColumn]) -> list[MatchedColumn]:
    """Sort columns, so that no sample and no tie depends on their order in the table."""
    return sorted(columns, key=lambda column: str(column.name))


async def read_sides(columns: Sequence[MatchedColumn]) -> tuple[Fields, ...]:
    """Give the columns of the real table, the synthetic one, and the holdout if it has rows."""
    return tuple(zip(*await gather(map(_read, columns)), strict=True))


async def _read(column: MatchedColumn) -> Fields:
    if column.holdout is None or not await height(column.holdout.table):
        return await column.read()
    stored = column.real, column.synthetic, column.holdout
    return (await resolve_types(stored, column.spec, column.markers)).fields


def links_with_holdout(database: Database, link: Relationship) -> list[StoredLink]:
    """Give a relationship in the real data, the synthetic data, and a holdout with both ends."""
    stored = list(database.links(link))
    ends = [[column.holdout for column in end] for end in database.key_columns(link)]
    parent, child = (tuple(filter(None, end)) for end in ends)
    if all(map(all, ends)):
        stored.append(StoredLink(parent, child, stored[0].markers))
    return stored


def beyond_chance(found: Rate, usual: Rate, alpha: float) -> bool:
    """Tell whether a rate is above the usual one by more than chance."""
    sizes = math.ceil(usual.rows), math.ceil(found.rows)
    evidence = log_likelihood_ratio(np.array(usual.share * sizes[0]), np.array(found.hits), *sizes)
    return found.share > usual.share and bool(evidence > -math.log(alpha))


def _clearly_more(found: Rate, usual: Rate, alpha: float) -> bool:
    least = min(CLEAR_RATIO * usual.share, CLEAR_SHARE)
    return found.share > usual.share + least and beyond_chance(found, usual, alpha)


@dataclass(frozen=True)
class Evidence:
    """The real rows that have a twin, and the synthetic and holdout rows that match a real one.

    Where rows belong to entities, `dependence` of them say as much as one entity does.
    """

    twins: Rate
    copies: Rate
    holdout: Rate = Rate(0, 0)  # noqa: RUF009
    _: KW_ONLY
    by_entity: bool = False
    dependence: float = 1.0

    @classmethod
    async def of(cls, rule: SameRow) -> Evidence:
        """Count the matches. The dependence is the number that a matching row's entity has."""
        if not rule.owners:
            return cls(*await Matches(rule))
        rates, by_owner = await both(Matches(rule), MatchesByOwner(rule))
        hits = [side["hits"].to_numpy().astype(float) for side in by_owner]
        usual = max(float(each @ each) / max(float(each.sum()), 1) for each in hits)
        # Else one huge entity, or one key for all synthetic rows, would excuse any copying.
        dependence = max(min(usual, rates[0].rows / FEWEST_ENTITIES), 1)
        return cls(*rates, by_entity=True, dependence=dependence)

    def _independent(self, rate: Rate, pairs: bool = False) -> Rate:
        """Give a rate in independent trials. Twins come in pairs, so they count half."""
        weight = self.dependence * (1 + pairs)
        return Rate(rate.hits / weight, rate.rows / weight)

    @property
    def fresh(self) -> float:
        """The share of fresh real rows that would match."""
        return (self.holdout if self.holdout.rows else self.twins).share

    def is_excess(self, context: Context) -> bool:
        """Tell whether the copies are clearly too many."""
        pairs, alpha = self._independent(self.twins, pairs=True), 2 * context.alpha
        copies, holdout = self._independent(self.copies), self._independent(self.holdout)
        if not holdout.rows:
            return _clearly_more(copies, pairs, alpha)
        # A small holdout proves little alone, so the twins back it up unless the two disagree.
        agree = not (beyond_chance(holdout, pairs, 0.05) or beyond_chance(pairs, holdout, 0.05))
        usual = holdout + pairs if agree else holdout
        return copies.share > holdout.share and _clearly_more(copies, usual, alpha)

    def holdout_is_suspect(self, context: Context) -> bool:
        """Tell whether most of the holdout is in the real table, far beyond its own repeats."""
        held_out = Evidence(self.twins, self.holdout, dependence=self.dependence)
        return self.holdout.share > 0.5 and held_out.is_excess(context)

    def comparison(self) -> str:
        """Say how many matches chance would give, and how that is known."""
        number = round(self.fresh * self.copies.rows)
        amount = f"about {number:,} ({percent(self.fresh)})" if number else "about none"
        if self.holdout.rows:
            source = f"the {counted(int(self.holdout.rows), 'row')} of the holdout"
        elif self.by_entity:
            source = "the rows that different real entities share"
        else:
            source = "the repeats within the real table"
        return f"Fresh real data would have {amount}, going by {source}."


async def judge_matches(
    rule: SameRow,
    evidence: Evidence,
    rows: int,
    message: str,
    cause: Cause | None,
    table: str | None,
) -> Check:
    """Point to the matching ones among so many synthetic rows, which fail if a `cause` is given."""
    expected = 1 - evidence.fresh * evidence.copies.rows / rows
    if not evidence.copies.hits:
        return judged("pass", message, expected=expected, failed_rows=0)
    found = blame(await FindViolations(IsCopy(rule)), rows, message, cause=cause)
    found = replace(
        found,
        expected=expected,
        values={},
        details={"rows": rows, "expected_rows": evidence.fresh * evidence.copies.rows},
    )
    if cause is None:
        return replace(found, status="pass", severity=0.0, test=None)
    if table is not None and evidence.copies.share == 1:
        hint = f"If this is a lookup table, meant to be copied, pass --ignore {printable(table)}."
        return replace(found, message=f"{found.message} {hint}")
    return found
