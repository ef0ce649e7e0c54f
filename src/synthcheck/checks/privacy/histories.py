"""Whether all the rows of one real entity recur together under a key. See docs/privacy.md."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np

from synthcheck.checks.base import BaseCheck, Group, Scope
from synthcheck.checks.entities import entity_of, usable_links
from synthcheck.checks.privacy.base import (
    CLEAR_SHARE,
    LEAST_CHANCE,
    Evidence,
    by_name,
    inconclusive,
    links_with_holdout,
    read_sides,
    record_columns,
)
from synthcheck.checks.redaction import owners_of
from synthcheck.checks.score import Cause, Context, Score, Undefined, judged, require_values
from synthcheck.checks.significance import log_likelihood_ratio
from synthcheck.checks.violations import blame
from synthcheck.columns.column import Array
from synthcheck.columns.table import Fields
from synthcheck.dataset.database import Database, MatchedColumn, MatchedTable
from synthcheck.dataset.hints import is_time_name
from synthcheck.metadata import Relationship
from synthcheck.metadata.model import key_label
from synthcheck.results import Check, Status
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import kind_of
from synthcheck.summaries.keys.histories import (
    CopiedKeys,
    HasKeyIn,
    Histories,
    HistoryMatches,
    Records,
    SameHistory,
    Tally,
    Timing,
)
from synthcheck.summaries.rows.matches import REAL, SYNTHETIC, Matches, Rate, SameRow
from synthcheck.summaries.rows.violations import FindViolations
from synthcheck.wording import percent, quote

FEWEST_TO_FAIL = 5
"""So many copies that chance would not give are more than someone who was recorded twice."""
SURE = 25
"""A log-likelihood ratio beyond which more evidence makes no difference."""
TIMING_WORDS = {
    Timing.SAME: "",
    Timing.SHIFTED: ", but for a shift in time",
    Timing.ANY: ", apart from the times",
    Timing.UNMEASURED: ", apart from the numbers and any shift in time",
}
TOO_ALIKE = "The real histories are too few or too alike for copying to show."
FEW_HISTORIES = Cause(
    "A few copies of real histories",
    "Drop these entities with all their rows, as a whole history can point to someone even under "
    "a new id.",
)


@dataclass(frozen=True, eq=False)
class Comparison:
    """The matches at one timing, among the histories of at least `fewest` rows.

    `counts` is by side, `Tally` and class of length.
    """

    timing: Timing
    fewest: int
    counts: Array

    def total(self, side: int, tally: Tally) -> int:
        """Add up a count over the lengths."""
        return int(self.counts[side, tally].sum())

    def expected(self, side: int, tally: Tally) -> float:
        """Give the synthetic entities or rows that would match at a side's rates, length by length.

        Short histories match more often, so a generator that makes more of them has more matches.
        """
        rates = self.counts[side, Tally.MATCHES] / np.maximum(self.counts[side, Tally.ENTITIES], 1)
        return float(rates @ self.counts[SYNTHETIC, tally])

    @property
    def control(self) -> int:
        """The side that stands for fresh real data: the holdout if it has such histories."""
        return 2 if len(self.counts) > 2 and self.total(2, Tally.ENTITIES) else REAL

    @property
    def evidence(self) -> Evidence:
        """The rates by entity. Several copies of one real history count once."""
        m = self.total(SYNTHETIC, Tally.ENTITIES)

        def usual(side: int) -> Rate:
            n = self.total(side, Tally.ENTITIES)
            return Rate(self.expected(side, Tally.ENTITIES) * n / max(m, 1), n)

        distinct = self.total(SYNTHETIC, Tally.DISTINCT_MATCHES)
        copies = Rate(distinct, m - self.total(SYNTHETIC, Tally.MATCHES) + distinct)
        return Evidence(usual(REAL), copies, *map(usual, range(2, len(self.counts))))

    @property
    def rank(self) -> tuple[float, float]:
        """Orders comparisons by their evidence, and those that are sure by their excess."""
        evidence = self.evidence
        copies, n = evidence.copies, self.total(self.control, Tally.ENTITIES)
        excess = round(copies.hits - evidence.fresh * copies.rows)
        if excess <= 0 or not n:
            return 0, 0
        hits = np.array(evidence.fresh * n), np.array(copies.hits)
        return min(round(float(log_likelihood_ratio(*hits, n, int(copies.rows))), 6), SURE), excess

    def could_show(self, context: Context) -> bool:
        """Tell whether a copy of the real data would be a clear excess."""
        evidence, n = self.evidence, self.total(REAL, Tally.ENTITIES)
        rows = min(self.total(SYNTHETIC, Tally.ENTITIES), n)
        hits = rows * self.total(REAL, Tally.UNMATCHED) / max(n, 1)
        return replace(evidence, copies=Rate(hits, rows)).is_excess(context)


class HistoryCheck(BaseCheck):
    """What the checks of whole entities share. They differ in what makes an entity's history."""

    group = Group.COPIED_ROWS
    scored = False
    shortest = 1

    async def histories(self) -> list[Histories]:
        """Give the histories of the real data, the synthetic data, and a holdout if any."""
        raise NotImplementedError

    def claim(self, copies: int, entities: int, fewest: int) -> str:
        """Say that so many of the synthetic entities of at least `fewest` rows match."""
        raise NotImplementedError

    async def measure(self) -> Score:
        """Score the share of the table's synthetic rows that belong to no matching entity."""
        require_values(self.table.real_rows, self.table.synthetic_rows)
        tables = await self.histories()
        counts = await HistoryMatches(SameHistory.of(tables))
        comparisons = [
            Comparison(timing, 2**start, counts[timing, :, :, start:])
            for timing in tables[REAL].timings
            for start in range(counts.shape[-1])
            if 2**start >= self.shortest and counts[timing, :2, Tally.ENTITIES, start].all()
        ]
        if not comparisons:
            raise Undefined("neither", "The two sides have no histories of a like length.")
        found = max(comparisons, key=lambda comparison: comparison.rank)
        whole = Tally.ENTITIES if tables[REAL].parent else Tally.ROWS
        blamed = found.total(
            SYNTHETIC, Tally.MATCHES if tables[REAL].parent else Tally.MATCHED_ROWS
        )
        rows = self.table.synthetic_rows

        async def explain(context: Context) -> Check:
            divided = replace(context, checks=context.checks * len(comparisons))
            check = await self._judge(tables, found, divided)
            if not check.is_finding and not any(c.could_show(divided) for c in comparisons):
                check = inconclusive(
                    replace(check, message=f"{check.message} {TOO_ALIKE}"), TOO_ALIKE
                )
            return replace(check, expected=1 - found.expected(found.control, whole) / rows)

        return Score(1 - blamed / rows, explain=explain)

    async def _judge(self, tables: list[Histories], found: Comparison, context: Context) -> Check:
        copies, entities = (found.total(SYNTHETIC, t) for t in (Tally.MATCHES, Tally.ENTITIES))
        expected = found.expected(found.control, Tally.ENTITIES)
        details = {
            "entities": entities,
            "matched_entities": copies,
            "expected_entities": expected,
            "fewest_rows": found.fewest,
            "times": found.timing.name.lower(),
        }
        message = f"{self.claim(copies, entities, found.fewest)}{TIMING_WORDS[found.timing]}"
        if not copies:
            return judged("pass", f"{message}.", details=details)
        amount = f"about {expected:,.0f}" if round(expected) else "about none"
        source = "the holdout" if found.control != REAL else "the repeats within the real data"
        message += (
            f" ({percent(copies / entities)}). Fresh real data would have {amount}, going by "
            f"{source}."
        )
        status: Status = "fail"
        if not found.evidence.is_excess(context):
            if not await _is_unlikely(tables[REAL], found):
                return judged("pass", f"{message} That is no clear excess.", details=details)
            if _could_be_repeats(found):
                status = "warn"
                message += " No two real ones are equal, but real data can hold someone twice."
        keys = CopiedKeys(SameHistory.of(tables), found.timing, found.fewest).fields()
        violations = await FindViolations(HasKeyIn(keys, tables[SYNTHETIC].key))
        cause = self.cause if status == "fail" else FEW_HISTORIES
        check = blame(violations, self.table.synthetic_rows, message, status, cause)
        return replace(check, values={}, details=check.details | details)


def _could_be_repeats(found: Comparison) -> bool:
    """Tell whether the matches could be people recorded twice, of whom the real data shows none."""
    n, m = (found.total(side, Tally.ENTITIES) for side in (REAL, SYNTHETIC))
    distinct = found.total(SYNTHETIC, Tally.DISTINCT_MATCHES)
    # Of the pairs of entities that have a real one, this share has a synthetic one too.
    across = 2 * m / (2 * m + n)
    return distinct < FEWEST_TO_FAIL or (
        distinct < CLEAR_SHARE * m and across**distinct > LEAST_CHANCE
    )


async def _is_unlikely(real: Histories, found: Comparison) -> bool:
    """Tell that chance would hardly give one match, going by how often single rows match."""
    n = found.total(REAL, Tally.ENTITIES)
    if found.total(REAL, Tally.UNMATCHED) < n or found.expected(found.control, Tally.ENTITIES):
        return False
    rows = real.rows
    fields = (*rows.compared(found.timing), *(rows.times if found.timing == Timing.SAME else ()))
    if not fields:
        return False
    (twins,) = await Matches(SameRow((fields,), owners=(rows.key,)))
    lengths = found.counts[SYNTHETIC, Tally.ROWS] / found.counts[SYNTHETIC, Tally.ENTITIES].clip(1)
    if found.total(SYNTHETIC, Tally.DISTINCT_MATCHES) == 1:
        lengths = np.sqrt(lengths)  # The rows of a history are alike, so one match needs a margin.
    share = (twins.hits + 1) / (twins.rows + 1)
    chances = found.counts[SYNTHETIC, Tally.ENTITIES] * share**lengths
    return bool(found.counts[SYNTHETIC, Tally.MATCHES][chances < LEAST_CHANCE].any())


class CopiedHistories(HistoryCheck):
    """A check of each table whose rows belong to entities. Single rows are left to ExactCopies."""

    question = "Is anyone's history copied?"
    cause = Cause(
        "Copies of real histories",
        "Do not release this: make the generator memorise less, as new ids or shifted times do "
        "not hide whose history it is.",
    )
    unchecked = "copied histories"
    shortest = 2
    key: tuple[MatchedColumn, ...]

    @classmethod
    async def plan(cls, scope: Scope) -> Sequence[Self]:
        checks = []
        tables = scope.database.tables
        entities = await gather(entity_of(scope.database, name) for name in tables)
        for name, entity in zip(tables, entities, strict=True):
            if entity is not None:
                checks.append(cls(scope, name))
                checks[-1].key = entity.key
        return checks

    async def histories(self) -> list[Histories]:
        columns = record_columns(self.table, self.scope.database)
        return list(map(Histories, await _records(self.table, await read_sides(self.key), columns)))

    def claim(self, copies: int, entities: int, fewest: int) -> str:
        key = quote(key_label(tuple(column.name for column in self.key)))
        some = f"{copies:,} of {entities:,}" if copies else "none"
        return (
            f"Of the histories of {fewest:,} rows or more by {key}, {some} "
            f"{'equal' if copies > 1 else 'equals'} that of just one real entity in every row"
        )


class CopiedFamilies(HistoryCheck):
    """A check of each parent table with each of its child tables. It blames the parents' rows."""

    question = "Is a real row copied with the rows that belong to it?"
    cause = Cause(
        "Parents copied with their children",
        "Do not release this: make the generator memorise less, as new keys do not hide a real "
        "parent that comes with all its children.",
    )
    unchecked = "parents copied with their children"
    family: Relationship

    @classmethod
    async def plan(cls, scope: Scope) -> Sequence[Self]:
        database, checks = scope.database, []
        for name, table in database.tables.items():
            owners = {owner.key for owner in await owners_of(table.real)}
            for link in usable_links(database, name):
                ends = database.tables[link.parent], table
                owns = link.child == name and database.links(link)[REAL].child in owners
                if owns and all(_columns(end, database) for end in ends):
                    checks.append(cls(scope, link.parent))
                    checks[-1].family = link
        return checks

    async def histories(self) -> list[Histories]:
        database, link = self.scope.database, self.family
        links = await gather(side.read() for side in links_with_holdout(database, link))
        child = database.tables[link.child]
        children, parents = await both(
            _records(child, [each.child for each in links], _columns(child, database)),
            _records(self.table, [each.parent for each in links], _columns(self.table, database)),
        )
        return list(map(Histories, children, parents, strict=False))

    def claim(self, copies: int, entities: int, fewest: int) -> str:
        child, key = quote(self.family.child), quote(key_label(self.family.child_key))
        rows = "rows" if fewest == 1 else f"{fewest:,} rows or more"
        some = f"{copies:,} of {entities:,}" if copies else "none"
        return (
            f"Of the parents with {rows} in {child} by {key}, {some} "
            f"{'equal' if copies > 1 else 'equals'} just one real parent with all its rows there"
        )


def _columns(table: MatchedTable, database: Database) -> list[MatchedColumn]:
    with suppress(Undefined):
        return record_columns(table, database)
    return []


async def _records(
    table: MatchedTable, keys: Sequence[Fields], columns: list[MatchedColumn]
) -> list[Records]:
    """Divide a table's columns into times and other values, on each side that has the key too."""
    columns = by_name(columns)
    sides = await read_sides(columns)
    timed = await gather(_is_time(table, column) for column in columns)

    others = [not is_time for is_time in timed]
    labels = [other and not c.spec.continuous for other, c in zip(others, columns, strict=True)]
    return [
        Records(key, *(tuple(compress(side, part)) for part in (timed, others, labels)))
        for key, side in zip(keys, sides, strict=False)
    ]


async def _is_time(table: MatchedTable, column: MatchedColumn) -> bool:
    """Recognise dates, and numbers that are the sequence index or have a name such as `year`."""
    kind = await kind_of((await column.read())[REAL])
    named = column.name == table.spec.sequence_index or is_time_name(column.name)
    return kind == "datetime" or (kind == "number" and named)
