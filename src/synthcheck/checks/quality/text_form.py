"""Ids, texts and personal identifiers that are not written as the real ones are."""

from functools import partial
from typing import Any

import numpy as np
import polars as pl

from synthcheck.checks import significance
from synthcheck.checks.quality.variety import TextCheck
from synthcheck.checks.redaction import common_values, may_show
from synthcheck.checks.score import Cause, Context, Score, judged
from synthcheck.results import Check
from synthcheck.summaries.base import both, gather
from synthcheck.summaries.counts.aligned import AlignedCounts, side_by_side
from synthcheck.summaries.counts.forms import Forms, Matching, written
from synthcheck.summaries.counts.nulls import CountNulls, kind_of
from synthcheck.wording import percent, quote

TEXT_TRAITS = {
    "have more than one word": r"\S\s+\S",
    "have small letters": r"\p{Ll}",
    "have capital letters": r"\p{Lu}",
    "have digits": r"[0-9]",
}
EMAIL_TRAITS = {"look like an email address": r"^\s*[^@\s]+@[^@\s]+\.[^@\s]+\s*$"}
"""How the part before the @ is spelled is a faker's choice."""
MATERIAL_SHARES = {"email": 0.05, "id": 0.1, "text": 0.25}
"""The share of values that must be written differently, by sdtype."""
MADE_UP_SHARE = 0.5
"""The same for other personal identifiers, whose titles and initials vary with the faker."""
LEGEND = "A stands for capitals, a for small letters and 9 for digits"
FORM = Cause(
    "Text written in a different form",
    "Give the generator the real pattern or kind of these values, or rewrite them in that form "
    "afterwards.",
)


class TextForm(TextCheck):
    question = "Do ids and texts look like real ones?"
    cause = FORM

    async def applies(self) -> bool:
        return await super().applies() and await kind_of((await self.column.read())[0]) != "number"

    @property
    def _material(self) -> float:
        return MATERIAL_SHARES.get(self.spec.sdtype, MADE_UP_SHARE)

    async def measure(self) -> Score:
        fields = await self.column.read()
        if self.spec.sdtype not in ("text", "email"):
            real, synthetic = await gather(map(Forms, fields))
            if real is not None and synthetic is not None:
                counts = side_by_side(real.in_order(), synthetic.in_order())
                return Score(counts.overlap(), explain=partial(self._explain_forms, counts))
        traits = EMAIL_TRAITS if self.spec.sdtype == "email" else TEXT_TRAITS
        cells, hits = await both(
            gather(map(CountNulls, fields)),
            gather(gather(Matching(f, pattern) for f in fields) for pattern in traits.values()),
        )
        n, m = (side.values for side in cells)
        shares = {name: (a / n, b / m) for name, (a, b) in zip(traits, hits, strict=True)}
        gap = max(abs(before - after) for before, after in shares.values())
        return Score(1 - gap, explain=partial(self._explain_traits, shares, n, m))

    async def _explain_traits(
        self, shares: dict[str, tuple[float, float]], n: int, m: int, context: Context
    ) -> Check:
        trait = max(shares, key=lambda name: abs(shares[name][0] - shares[name][1]))
        before, after = shares[trait]
        gap = abs(before - after)
        details = {"distance": gap, "trait": trait, "real": before, "synthetic": after}
        if not gap:
            return _no_finding(gap, False, details)
        real, synthetic = await self.independent(n, m)
        alpha = context.alpha / len(shares)
        if not significance.rates_differ(
            round(before * real), real, round(after * synthetic), synthetic, alpha
        ):
            return _no_finding(gap, False, details)
        if gap < self._material:
            return _no_finding(gap, True, details)
        message = (
            f"{percent(after)} of the values {trait}, against {percent(before)} of the real ones."
        )
        return judged("warn", message, gap, details=details)

    async def _explain_forms(self, counts: AlignedCounts, context: Context) -> Check:
        n, m, gap = counts.real_rows, counts.synthetic_rows, 1 - counts.overlap()
        details: dict[str, Any] = {"distance": gap}
        excess = gap - significance.shuffled_distance(counts)
        beyond_chance = excess > 0 and excess > significance.dkw_margin(
            *await self.independent(n, m), context.alpha
        )
        if not beyond_chance or excess < self._material:
            return _no_finding(gap, beyond_chance, details)
        change, parts = counts.synthetic / m - counts.real / n, []
        for name, sign in (("gained", 1), ("lost", -1)):
            most = np.flatnonzero(sign * change == (sign * change).max()).tolist()
            form, place = min((written(counts.values[i]), i) for i in most)
            real, synthetic = int(counts.real[place]), int(counts.synthetic[place])
            # A form of punctuation alone is a value, so it is held to the rule for values.
            shown = may_show(real or synthetic, context.reveal)
            if real and not any(map(str.isalnum, form)):
                field, rows = (await self.column.read())[0], np.array([real])
                (shown,) = await common_values(field, pl.Series([form]), rows, context.reveal)
            if shown:
                details[name] = {"form": form, "real": real / n, "synthetic": synthetic / m}
                parts.append(
                    f"{quote(form)} is {percent(synthetic / m)} of the synthetic values and "
                    f"{percent(real / n)} of the real ones"
                )
        message = f"{percent(gap, 0)} of the values would need another form to match the real ones."
        if parts:
            message += f" The form {'; '.join(parts)} ({LEGEND})."
        return judged("warn", message, excess, details=details)


def _no_finding(gap: float, beyond_chance: bool, details: dict[str, Any]) -> Check:
    size = "too little to matter" if beyond_chance else "no more than chance gives"
    message = f"The forms differ {size}." if gap else "The forms occur in the real proportions."
    return judged("pass", message, details=details)
