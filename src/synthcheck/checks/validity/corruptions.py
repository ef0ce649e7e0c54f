"""Invented values that are valid ones gone wrong, or placeholders for one."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from synthcheck.checks.redaction import NEAR_EDITS, near
from synthcheck.columns.normalise import fold
from synthcheck.columns.tagged import python_values
from synthcheck.summaries.counts.values import ValueCounts

MOST_COMPARED = 2000
ALIKE_SHARE = 0.05
NEAR_MISS = "is a near miss of {}"
PLACEHOLDER = re.compile(
    r"\s*([_*<\[?#].*|-*|(un)?known|unk|rare|others?|missing|masked|redacted|null|none|nan?|n/a)\s*",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True)
class Resemblance:
    """How a value differs from a `valid` one, as a sentence with a gap for that value.

    It is a `corruption` unless real values are so alike that a fresh one could look like this.
    """

    words: str
    valid: Any
    corruption: bool


def is_placeholder(value: Any) -> bool:
    """Recognise what generators write in place of a value, such as `_RARE_` or `*4`."""
    return isinstance(value, str) and bool(PLACEHOLDER.fullmatch(value))


def resemblances(
    invented: list[Any], valid: ValueCounts | None, new_rows: float
) -> dict[Any, Resemblance]:
    """Find the values that are like a valid one. Fresh data would have `new_rows` new values."""
    if valid is None:
        return {}
    valid = valid.present().in_order()
    known = python_values(valid.values)
    rows = dict(zip(known, valid.counts.tolist(), strict=True))
    folded = [fold(value) for value in known]
    numbers = {number: value for value in known if (number := _as_number(value)) is not None}
    has_variants = len(set(folded)) < len(folded)
    alike = cache(partial(_near_miss_share, folded))
    found = {}
    for value in (value for value in invented if value is not None):
        twin = numbers.get(_as_number(value))  # type: ignore[arg-type]
        if twin is not None and isinstance(value, str) != isinstance(twin, str):
            stored = (
                "a number stored as text" if isinstance(value, str) else "text stored as a number"
            )
            found[value] = Resemblance(f"is {stored}, for {{}}", twin, True)
        elif twin is not None and isinstance(value, str):
            words = "is the same number as {}, with other zeros or digits"
            found[value] = Resemblance(words, twin, len(numbers) == len(known))
        elif isinstance(value, str):
            closest = (
                (_difference(value, str(known[at])), known[at]) for at in near(value, folded)
            )
            words, match = next((pair for pair in closest if pair[0]), ("", None))
            if words == NEAR_MISS and _is_misspelt(value, match):
                # Even if no two real values are alike, enough new ones would include such a pair.
                by_chance = new_rows * (alike() + 1 / (len(known) + 2))
                of_common = new_rows < 0.5 or rows[match] > 2
                is_typo = of_common and alike() <= ALIKE_SHARE and by_chance < 0.1
                found[value] = Resemblance(words, match, is_typo)
            elif words and words != NEAR_MISS:
                found[value] = Resemblance(words, match, not has_variants)
    return found


def _is_misspelt(value: str, valid: Any) -> bool:
    """Tell a typo from another number or short code, such as `Level 4` or `Zone B`."""
    ours, theirs = (set(re.findall(r"[^\W\d_]+|\d+", str(v).casefold())) for v in (value, valid))
    return ours == theirs or any(len(word) > 2 and word.isalpha() for word in ours ^ theirs)


def _near_miss_share(folded: list[str]) -> float:
    """Give the share of valid values that are a near miss of another."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    texts = folded[:: len(folded) // MOST_COMPARED + 1]
    lengths = np.array([len(text) for text in texts])
    edits = process.cdist(texts, texts, scorer=OSA.distance, score_cutoff=NEAR_EDITS)
    close = (edits <= NEAR_EDITS) & (3 * edits <= np.maximum.outer(lengths, lengths))
    return float((close.sum(axis=1) > 1).mean())


def _as_number(value: Any) -> float | None:
    try:
        return float({"true": 1, "false": 0}.get(fold(value), value))
    except TypeError, ValueError, OverflowError:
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
        return NEAR_MISS
    return ""
