"""Whether a few columns that together identify a real row recur. See docs/privacy.md."""

import itertools
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Self

from synthcheck.checks.base import BaseCheck, Group, Scope
from synthcheck.checks.privacy.base import Evidence, by_name, judge_matches, own_keys, read_sides
from synthcheck.checks.privacy.column_sets import MOST_CHANCE, propose
from synthcheck.checks.privacy.exact_copies import same_record
from synthcheck.checks.privacy.holdout_votes import CLEAR_EXCESS
from synthcheck.checks.privacy.near_copies import NOTABLE_EXCESS
from synthcheck.checks.privacy.people import people_keys
from synthcheck.checks.score import Cause, Context, Score, Undefined
from synthcheck.checks.violations import passing
from synthcheck.dataset.database import Database, MatchedColumn, MatchedTable
from synthcheck.metadata import Name
from synthcheck.results import Check
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.rows.matches import REAL, SYNTHETIC, Matches, Rate, SameRow
from synthcheck.wording import out_of, percent

MOST_VERIFIED = 3
FAR_BEYOND = 3
SETS_TRIED = 1000
"""The search compares about this many sets, which share the false alarm rate."""
COPIED_TOGETHER = Cause(
    "Identifying columns copied together",
    "Do not release this: have the generator make these columns too, or coarsen them, as they "
    "are enough to find a person.",
)
SOME_COPIED_TOGETHER = Cause(
    "Identifying columns recur in some rows",
    "Look at these rows, and coarsen these columns if they could point to someone.",
)


class CopiedColumns(BaseCheck):
    """A check of each set of columns that recurs, or of the table if none does."""

    question = "Are identifying columns copied together?"
    asked, least_change = 0, 0.1
    group = Group.COPIED_ROWS
    cause = COPIED_TOGETHER
    unchecked = "copied sets of columns"
    found: tuple[SameRow, Evidence, int] | None = None

    @classmethod
    async def plan(cls, scope: Scope) -> Sequence[Self]:
        found = await gather(cls._plan(scope, table) for table in scope.database.tables.values())
        return list(itertools.chain(*found))

    @classmethod
    async def _plan(cls, scope: Scope, table: MatchedTable) -> list[Self]:
        keys = own_keys(table) | scope.database.metadata.references(table.name)
        columns = by_name(c for c in table.columns.values() if _is_comparable(c, keys))
        if len(columns) < 3 or not (table.real_rows and table.synthetic_rows):
            return []
        sides, owners = await both(read_sides(columns), people_keys(scope.database, table.name))
        continuous = [column.spec.continuous for column in columns]
        proposals = await propose(
            sides, continuous, table.real_rows, owners[REAL] if owners else ()
        )
        checks: list[Self] = []
        for proposal in proposals[:MOST_VERIFIED]:
            chosen = sorted((columns[p] for p in proposal.places), key=scope.places.__getitem__)
            if any(set(chosen) & set(check.columns) for check in checks):
                continue
            fields = tuple(tuple(side[p] for p in proposal.places) for side in sides)
            rule = SameRow(fields, owners=owners)
            evidence, whole = await both(Evidence.of(rule), _whole_copies(table, scope.database))
            if evidence.copies.share >= 2 * proposal.chance and _is_far_beyond_chance(
                evidence, whole
            ):
                checks.append(cls(scope, table.name, chosen))
                checks[-1].found = rule, evidence, whole
        return checks or [cls(scope, table.name)]

    async def measure(self) -> Score:
        async def explain(context: Context) -> Check:
            if self.found is None:
                return passing(
                    "Whole copies aside, no set of columns was found that identifies real rows "
                    "and recurs far beyond chance."
                )
            rule, evidence, whole = self.found
            hits, rows = int(evidence.copies.hits), int(evidence.copies.rows)
            whose = "the entity of " * evidence.by_entity
            message = (
                f"{out_of(hits, rows, 'row', 'matches', 'match')} a real row in these "
                f"{len(self.columns)} columns ({percent(hits / rows)}), which "
                f"single out {whose}{percent(1 - evidence.twins.share, 0)} of the real rows. "
                f"{evidence.comparison()}"
            )
            fails = (hits - whole) / rows - evidence.fresh >= CLEAR_EXCESS
            cause = COPIED_TOGETHER if fails else SOME_COPIED_TOGETHER
            check = await judge_matches(rule, evidence, rows, message, cause, None)
            return check if fails else replace(check, status="warn")

        return Score(1 - self.found[1].copies.share if self.found else 1.0, explain=explain)


def _is_comparable(column: MatchedColumn, keys: Collection[Name]) -> bool:
    return not (
        column.absent or column.name in keys or column.real.table.is_nested(column.real.position)
    )


async def _whole_copies(table: MatchedTable, database: Database) -> int:
    """Count the rows that the check for exact copies answers for."""
    try:
        return int((await Matches(await same_record(table, database)))[SYNTHETIC].hits)
    except Undefined:
        return 0


def _is_far_beyond_chance(evidence: Evidence, whole: int) -> bool:
    rest = Rate(max(evidence.copies.hits - whole, 0), evidence.copies.rows - whole)
    usual = max(evidence.fresh, evidence.twins.share)
    return (
        usual <= MOST_CHANCE
        and rest.hits >= NOTABLE_EXCESS * evidence.copies.rows
        and rest.share >= max(FAR_BEYOND * usual, usual + NOTABLE_EXCESS)
        and replace(evidence, copies=rest).is_excess(Context(checks=SETS_TRIED))
    )
