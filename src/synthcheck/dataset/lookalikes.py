"""Real categories that are mistyped variants of another one, and so lower a score."""

import polars as pl

from synthcheck.columns.normalise import fold
from synthcheck.columns.table import Fields
from synthcheck.dataset.resolve import MOST_CATEGORIES
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.nulls import kind_of
from synthcheck.summaries.counts.values import known_counts
from synthcheck.summaries.rows.predicates import IsAmong
from synthcheck.summaries.rows.violations import FindViolations
from synthcheck.wording import counted


async def lookalike_notes(fields: Fields) -> tuple[str, ...]:
    """Note real values of which the other side has only a variant, without revealing them."""
    if len(fields) < 2 or await kind_of(fields[0]) != "text":
        return ()
    real, other = await gather(map(known_counts, fields[:2]))
    if real is None or other is None or len(real.counts) > MOST_CATEGORIES:
        return ()
    ours, theirs = (set(counts.present().values.to_list()) for counts in (real, other))
    if ours <= theirs:
        return ()
    usual = set(map(_plain, ours & theirs))
    odd = [value for value in ours - theirs if _plain(value) in usual]
    if not odd:
        return ()
    found = await FindViolations(IsAmong(fields[0], pl.Series(odd)))
    first = "".join(f", first at row {row + 1:,}" for row in found.rows[:1].tolist())
    return (
        f"In {fields[0].label}, another category is written with other letter case, spaces, "
        f"letter width or a final period in {counted(found.count, 'real cell')}{first}. "
        "Text is compared exactly, so the synthetic data counts as lacking that spelling.",
    )


def _plain(text: str) -> str:
    return fold(text, keep_accents=True).rstrip(".\0")
