"""Whether more rows match real ones than fresh real data would have. See docs/privacy.md."""

import math
from dataclasses import dataclass, replace

import numpy as np

from synthcheck.findings.chance import surprise
from synthcheck.findings.diagnosis import Context, Diagnosis, Score, blaming, out_of, require_values
from synthcheck.summaries.rows.matches import IsCopy, Matches, Rate, SameRow
from synthcheck.summaries.rows.violations import FindViolations
from synthcheck.wording import counted, percent, printable

CLEAR_RATIO = 0.25
CLEAR_SHARE = 0.05
"""An excess is clear from a quarter of the expected share, or from so much of all rows."""


def _beyond_chance(found: Rate, usual: Rate, alpha: float) -> bool:
    sizes = math.ceil(usual.rows), math.ceil(found.rows)
    evidence = surprise(np.array(usual.share * sizes[0]), np.array(found.hits), *sizes)
    return found.share > usual.share and bool(evidence > -math.log(alpha))


def _clearly_more(found: Rate, usual: Rate, alpha: float) -> bool:
    least = min(CLEAR_RATIO * usual.share, CLEAR_SHARE)
    return found.share > usual.share + least and _beyond_chance(found, usual, alpha)


@dataclass(frozen=True)
class Evidence:
    """The real rows that have a twin, and the synthetic and holdout rows that match a real one."""

    twins: Rate
    copies: Rate
    holdout: Rate = Rate(0, 0)  # noqa: RUF009

    @property
    def fresh(self) -> float:
        """The share of fresh real rows that would match."""
        return (self.holdout if self.holdout.rows else self.twins).share

    @property
    def _twin_pairs(self) -> Rate:
        """Twins come in pairs, so they say as much as half as many independent rows would."""
        return Rate(self.twins.hits / 2, self.twins.rows / 2)

    def is_excess(self, context: Context) -> bool:
        """Tell whether the copies are clearly too many."""
        pairs, holdout, alpha = self._twin_pairs, self.holdout, 2 * context.alpha
        if not holdout.rows:
            return _clearly_more(self.copies, pairs, alpha)
        # A small holdout proves little alone, so the twins back it up unless the two disagree.
        agree = not (_beyond_chance(holdout, pairs, 0.05) or _beyond_chance(pairs, holdout, 0.05))
        usual = holdout + pairs if agree else holdout
        return self.copies.share > holdout.share and _clearly_more(self.copies, usual, alpha)

    def holdout_is_suspect(self, context: Context) -> bool:
        """Tell whether only a holdout that is itself mostly copies excuses the synthetic ones."""
        return self.holdout.share > 0.5 and all(
            Evidence(self.twins, rate).is_excess(context) for rate in (self.holdout, self.copies)
        )

    def comparison(self) -> str:
        """Say how many matches chance would give, and how that is known."""
        number = round(self.fresh * self.copies.rows)
        amount = f"about {number:,} ({percent(self.fresh)})" if number else "about none"
        if self.holdout.rows:
            source = f"the {counted(int(self.holdout.rows), 'row')} of the holdout"
        else:
            source = "the repeats within the real table"
        return f"Fresh real data would have {amount}, going by {source}."


async def diagnose(
    rule: SameRow, evidence: Evidence, rows: int, message: str, fails: bool, table: str | None
) -> Diagnosis:
    """Point to the matching ones among so many synthetic rows, whether or not they are too many."""
    expected = 1 - evidence.fresh * evidence.copies.rows / rows
    if not evidence.copies.hits:
        return Diagnosis("pass", message, expected=expected, failed_rows=0)
    found = blaming(await FindViolations(IsCopy(rule)), rows, message)
    found = replace(found, expected=expected, values={})
    if not fails:
        return replace(found, status="pass", severity=0.0, test=None)
    if table is not None and evidence.copies.share == 1:
        hint = f"If this is a lookup table, meant to be copied, pass --ignore {printable(table)}."
        return replace(found, message=f"{found.message} {hint}")
    return found


async def measure_copies(rule: SameRow, table: str | None = None) -> Score:
    """Score the share of synthetic rows that match no real row."""
    evidence = Evidence(*await Matches(rule))
    copies, rows = int(evidence.copies.hits), int(evidence.copies.rows)
    require_values(int(evidence.twins.rows), rows)
    compared = f"in the {counted(len(rule.sides[0]), 'column')} compared"

    async def explain(context: Context) -> Diagnosis:
        if not copies:
            message = f"No synthetic row matches a real row {compared}."
            return await diagnose(rule, evidence, rows, message, False, table)
        fails = evidence.is_excess(context)
        suspect = not fails and evidence.holdout_is_suspect(context)
        message = (
            f"{out_of(copies, rows, 'row', 'matches', 'match')} a real row {compared} "
            f"({percent(copies / rows)}). {evidence.comparison()}"
        )
        if suspect:
            message += " But most holdout rows are in the real table too: was it really held out?"
        elif not fails:
            message += f" {_excuse(evidence, context)}"
        found = await diagnose(rule, evidence, rows, message, fails or suspect, table)
        return replace(found, status="warn") if suspect else found

    return Score(
        1 - copies / rows, {"num_new_rows": rows - copies, "num_matched_rows": copies}, explain
    )


def _excuse(evidence: Evidence, context: Context) -> str:
    rows = evidence.copies.rows
    if replace(evidence, copies=Rate(rows, rows)).is_excess(context):
        return "That is no clear excess."
    if evidence.fresh > 0.5:
        return "Rows match by chance so often here that copying would not show."
    return "There are too few rows to tell copying from chance."
