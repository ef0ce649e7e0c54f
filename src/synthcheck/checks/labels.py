"""Sequence keys that are typed as categories or numbers, though they only label people."""

from dataclasses import replace

from synthcheck.checks.base import BaseCheck
from synthcheck.checks.score import Context, Score, judged
from synthcheck.results import Check
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.wording import named


def unless_label(check: BaseCheck, score: Score) -> Score:
    """Keep a check's score, but let it find nothing in the values of a sequence key.

    Fresh people have new keys. Keys that are missing or unreadable are judged as usual.
    """
    tables, explain = check.scope.database.tables, score.explain
    key = next((c for c in check.columns if c.name == tables[c.table].spec.sequence_key), None)
    if key is None or explain is None:
        return score

    async def excuse(context: Context) -> Check:
        real, synthetic = await gather(map(CountNulls, await key.read()))
        if check.area == "validity" and synthetic.values < synthetic.rows and not real.missing:
            return await explain(context)
        message = f"{named(key.name)} only labels the sequences, so its values are free to differ."
        return judged("pass", message, expected=score.value if check.area == "quality" else None)

    return replace(score, explain=excuse)
