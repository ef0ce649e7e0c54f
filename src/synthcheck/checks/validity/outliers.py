"""Whether values beyond one end of the real range are as few and as near as fresh ones would be.

The method, and the real tables that it was measured on, are in docs/findings.md.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from synthcheck.checks.significance import chance_all_synthetic
from synthcheck.results import Status
from synthcheck.results.check import STATUSES
from synthcheck.summaries.numeric.extent import Range

TAIL_ROWS = 20
FEWEST_ROWS = 8
WILD_TAIL = 0.85
"""Where the last few real values span so much of the range, no finite value is absurd."""


@dataclass(frozen=True)
class Overshoot:
    """The values beyond one end of the range. The low end is mirrored, so that beyond is higher.

    Attributes:
        count, farthest: How many synthetic values lie beyond it, and the last of them.
        other_end, inner, end: The real values at the ranks of `tail_ranks`.
        is_crowded: Whether `TAIL_ROWS` real values share the end.
        is_negative: Whether the farthest is negative, though no real value is.
    """

    count: float
    farthest: float
    other_end: float
    inner: float
    end: float
    is_crowded: bool
    is_negative: bool = False

    def judge(self, n: int, m: float, alpha: float, last: str, these: str) -> tuple[Status, str]:
        """Give the status among n real and m synthetic values, and say why it is not a pass.

        `last` names the farthest value, and `these` all of them.
        """
        chance, distance = chance_all_synthetic(self.count, n, m), self.farthest - self.end
        width = self.end - self.other_end or abs(self.end) or 1.0
        # A tail is heavy as far as its last few values span the range. Its reach grows with that,
        # and with the number of values that are drawn from it.
        heavy = (self.end - self.inner) / width if self.end > self.other_end else 0.0
        reach = 0.6 * 100**heavy * max(m / n, 1) ** max(heavy, 0.15)
        reach *= max(100 / n, 1) ** 0.5
        overshoot = distance / width
        is_absurd = n >= FEWEST_ROWS and heavy < WILD_TAIL and overshoot > 5 * 10**heavy * reach
        if math.isinf(distance) or is_absurd:
            return "fail", f"{last} is far beyond anything that fresh real data would bring."
        many = f"{these} more than fresh real data would bring."
        if self.is_negative and n >= TAIL_ROWS:
            fails = chance < 10 * alpha or (self.end.is_integer() and overshoot > reach / 6)
            why = f"{many} " * (chance < alpha) + f"{last} is negative, which no real value is."
            return "fail" if fails else "warn", why
        if chance < alpha:
            return "fail", many
        if overshoot > reach or n < FEWEST_ROWS:
            return "warn", f"{last} is further out than fresh real data usually goes."
        if self.is_crowded:
            return "warn", f"{these} past a limit at which many real values stop."
        return "pass", ""


def tail_ranks(n: int) -> list[int]:
    """Give the ranks of each end, and of values a little way in from it."""
    depths = 0, _depth(n), min(TAIL_ROWS, n) - 1
    return sorted({rank for depth in depths for rank in (depth, n - 1 - depth)})


def _depth(n: int) -> int:
    return min(TAIL_ROWS, n // 4)


def judge_ends(
    marks: Sequence[float],
    synthetic: Range,
    counts: Sequence[float],
    n: int,
    m: float,
    alpha: float,
    signed: bool = True,
) -> tuple[Status, str]:
    """Judge so many values below and above the real range, given the real values at `tail_ranks`.

    Unless `signed`, as for dates, zero is no special value.
    """
    at = dict(zip(tail_ranks(n), map(float, marks), strict=True))
    low, inner_low, inner_high, high = at[0], at[_depth(n)], at[n - 1 - _depth(n)], at[n - 1]
    floor, ceiling = at.get(TAIL_ROWS - 1) == low, at.get(n - TAIL_ROWS) == high
    negative = signed and synthetic.low < 0 <= low
    ends = (
        Overshoot(counts[0], -synthetic.low, -high, -inner_low, -low, floor, negative),
        Overshoot(counts[1], synthetic.high, low, inner_high, high, ceiling),
    )
    lasts = ("The lowest", "The highest") if signed else ("The earliest", "The latest")
    sides = ("What lies below is", "What lies above is") if all(counts) else ("That is",) * 2
    found = [
        end.judge(n, m, alpha, last, these)
        for end, last, these in zip(ends, lasts, sides, strict=True)
        if end.count
    ]
    return min(found, key=lambda each: STATUSES.index(each[0]), default=("pass", ""))
