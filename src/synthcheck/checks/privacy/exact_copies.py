"""Whether more rows match a real row than fresh real data would have."""

import math
from dataclasses import replace

import numpy as np
import polars as pl

from synthcheck.checks.base import Group, TableCheck
from synthcheck.checks.privacy.base import (
    LEAST_CHANCE,
    Evidence,
    are_distinctive,
    inconclusive,
    judge_matches,
    lookup_name,
    read_sides,
    record_columns,
)
from synthcheck.checks.privacy.people import people_keys
from synthcheck.checks.score import Cause, Context, Score, judged, require_values
from synthcheck.columns.table import Fields
from synthcheck.dataset.database import Database, MatchedTable
from synthcheck.results import Check
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.nulls import Dtype, height
from synthcheck.summaries.counts.values import known_counts
from synthcheck.summaries.neighbours.blocks import collision_rate
from synthcheck.summaries.rows.chosen import ChosenRows
from synthcheck.summaries.rows.equality import scrambled
from synthcheck.summaries.rows.matches import REAL, Rate, SameRecord, SameRow
from synthcheck.wording import counted, out_of, percent

COPIES = Cause(
    "Copies of real rows",
    "Do not release this: make the generator memorise less, as removing the copies would still "
    "show who was in the data.",
)
SAMPLE_ROWS = 1000
NEAR_TWIN_ROWS = 10_000
SELDOM = 0.001
"""Rows count as varied if, with unrelated columns, at most this share would match a real one."""
TOO_ALIKE = "Rows match by chance so often here that copying would not show."
TOO_FEW = "There are too few rows to tell copying from chance."
REPEATS_HAPPEN = "but a real table can have a few repeated records."
REPEATED_RECORDS = Cause(
    "Copies of records that the real table repeats",
    "Remove the repeats from the real table, or pass a holdout, and check again before you "
    "release.",
)
FEW_COPIES = Cause(
    "A few copies of real rows", "Look at these rows, and drop them if they could point to someone."
)
SUSPECT_HOLDOUT = Cause(
    "A holdout that overlaps the real data",
    "Split the holdout off before training, and leave its rows out of the real table.",
)


class ExactCopies(TableCheck):
    question = "Are any rows copies of real ones?"
    group = Group.COPIED_ROWS
    cause = COPIES
    unchecked = "exact copies"

    async def measure(self) -> Score:
        rule = await same_record(self.table, self.scope.database)
        return await measure_copies(rule, lookup_name(self.table, self.scope.database))


async def same_record(table: MatchedTable, database: Database) -> SameRecord:
    """Give the rule by which a row is a copy."""
    columns = record_columns(table, database)
    sides, owners = await both(read_sides(columns), people_keys(database, table.name))
    numeric = [place for place, column in enumerate(columns) if column.spec.sdtype == "numerical"]
    shapes = zip(numeric, await gather(Dtype(sides[REAL][p]) for p in numeric), strict=True)
    floats = tuple(p for p, shape in shapes if shape.values.dtype == pl.Float64)
    return SameRecord(sides, floats, owners=owners)


async def measure_copies(rule: SameRow, table: str | None = None) -> Score:
    """Score the share of synthetic rows that match no real row."""
    evidence = await Evidence.of(rule)
    copies, rows = int(evidence.copies.hits), int(evidence.copies.rows)
    require_values(int(evidence.twins.rows), rows)
    compared = f"in the {counted(len(rule.sides[0]), 'column')} compared"

    async def explain(context: Context) -> Check:
        message = f"No synthetic row matches a real row {compared}."
        if copies:
            message = (
                f"{out_of(copies, rows, 'row', 'matches', 'match')} a real row {compared} "
                f"({percent(copies / rows)}). {evidence.comparison()}"
            )
        cause, remark = await _weigh(rule, evidence, context)
        message = f"{message} {remark}".strip()
        if cause is SUSPECT_HOLDOUT:
            return judged("warn", message, expected=1 - evidence.fresh, cause=cause)
        found = await judge_matches(rule, evidence, rows, message, cause, table)
        if remark in (TOO_ALIKE, TOO_FEW):
            return inconclusive(found, remark)
        return found if cause in (None, COPIES) else replace(found, status="warn")

    return Score(
        1 - copies / rows, {"num_new_rows": rows - copies, "num_matched_rows": copies}, explain
    )


async def _weigh(rule: SameRow, evidence: Evidence, context: Context) -> tuple[Cause | None, str]:
    """Give the cause of a finding if there is one, and a sentence that says why or why not."""
    rows, real = evidence.copies.rows, rule.sides[REAL]
    if evidence.is_excess(context):
        return COPIES, ""
    if evidence.holdout_is_suspect(context):
        return (
            SUSPECT_HOLDOUT,
            "But most holdout rows are in the real table: was it really held out?",
        )
    if not evidence.copies.hits:
        return None, ""
    twins = evidence.twins.hits or evidence.holdout.hits
    if twins and (lone := await _matches_of_lone_rows(rule, evidence)) and lone.is_excess(context):
        return COPIES, (
            f"But {int(lone.copies.hits):,} of them match a real row that occurs just once, where "
            f"fresh real data would have about {lone.fresh * rows:,.0f}."
        )
    if not twins and rows * await _chance_of_match(real) < LEAST_CHANCE:
        if not rule.owners:
            return FEW_COPIES, f"No two real rows are equal, {REPEATS_HAPPEN}"
        if rows * await _chance_from_near_twins(rule, evidence.twins.rows) < LEAST_CHANCE:
            return FEW_COPIES, f"No two real entities share a row, {REPEATS_HAPPEN}"
    if replace(evidence, copies=Rate(rows, rows)).is_excess(context):
        return None, "That is no clear excess."
    if evidence.fresh <= 0.5:
        return None, TOO_FEW
    if evidence.copies.share > 0.5 and not evidence.holdout.rows:
        sample = await ChosenRows(real, SAMPLE_ROWS)
        if are_distinctive(sample, round(evidence.twins.rows / sample.counts.mean())):
            return (
                REPEATED_RECORDS,
                "But the rows are too varied to repeat by chance, so each may be one real record.",
            )
    return None, TOO_ALIKE


async def _matches_of_lone_rows(rule: SameRow, evidence: Evidence) -> Evidence | None:
    """Count the matches of real rows that occur once, if the rows are varied enough to tell.

    Fresh rows mostly match the real rows that repeat. A generator that misses those would
    otherwise be free to copy as many of the others.
    """
    if not isinstance(rule, SameRecord) or rule.owners or evidence.fresh > 0.5:
        return None
    if await _chance_of_match(rule.sides[REAL]) > SELDOM:
        return None
    return await Evidence.of(replace(rule, once=True))


async def _chance_of_match(real: Fields) -> float:
    """Give the real rows that a fresh one would equal by chance, if the columns were unrelated."""
    counts, n = await both(gather(map(known_counts, real)), height(real[0].table))
    pairs = [0.0 if c is None else float(c.counts @ (c.counts - 1.0)) for c in counts]
    return n * math.prod(each / max(n * (n - 1), 1) for each in pairs)


async def _chance_from_near_twins(rule: SameRow, n: float) -> float:
    """Give the real rows that a fresh one would equal, going by those that differ in one column.

    The columns of a panel are far from unrelated, so its rows meet more often than they suggest.
    """
    sample = await ChosenRows(rule.sides[REAL], NEAR_TWIN_ROWS, key=rule.owners[REAL])
    cells = [scrambled(line + np.uint64(at)) for at, line in enumerate(sample.cell_hashes)]
    whole, owners = np.sum(cells, axis=0), sample.first_owners
    return n * max(collision_rate(whole - c, owners) * collision_rate(c, owners) for c in cells)
