"""Round numbers and dates at which to cut an axis, so that it gives away no real value."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl

from synthcheck.checks.redaction import round_step
from synthcheck.columns.column import Array, per_second

DAY = 86_400
UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "D": DAY, "M": 30.44 * DAY, "Y": 365.25 * DAY}
CALENDAR_STEPS = {
    "s": (1, 2, 5, 15, 30),
    "m": (1, 2, 5, 15, 30),
    "h": (1, 2, 3, 6, 12),
    "D": (1, 2, 7),
    "M": (1, 2, 3, 6),
}


@dataclass(frozen=True, eq=False)
class Scale:
    """Rising cuts in a column's own unit, and their names. `unit` steps are single integers."""

    edges: Array
    names: list[str]
    unit: bool = False


def round_scale(low: float, high: float, bins: int, dtype: pl.DataType) -> Scale:
    """Cut from `low` or below to beyond `high`, into about so many intervals at most."""
    if isinstance(dtype, pl.Datetime):
        return _calendar(low / per_second(dtype), high / per_second(dtype), bins, per_second(dtype))
    width = high / bins - low / bins or abs(high) / 10 or 1
    if dtype.is_integer():
        width = 1 if low == high else max(width, 1)
    # Cuts that are any closer would be the same float.
    step = round_step(min(max(width, abs(high) * 1e-13, 1e-300), 1e307))
    multiples = range(math.floor(low / step), math.floor(high / step + 1e-9) + 2)
    cuts = [float(f"{step * multiple:.15g}") for multiple in multiples]
    # A float32 0.7 is below the float64 0.7, and belongs above that cut.
    with np.errstate(over="ignore"):
        edges = np.array(cuts, np.float32 if dtype == pl.Float32 else float).astype(float)
    grouping = "," if max(-low, high) >= 10_000 else ""
    return Scale(edges, [f"{cut:{grouping}.15g}" for cut in cuts], dtype.is_integer() and step == 1)


def _calendar(low: float, high: float, bins: int, scale: float) -> Scale:
    width = (high - low) / bins
    steps = ((unit, size) for unit, sizes in CALENDAR_STEPS.items() for size in sizes)
    unit, size = next(
        (step for step in steps if UNIT_SECONDS[step[0]] * step[1] >= width),
        ("Y", int(round_step(max(width / UNIT_SECONDS["Y"], 1)))),
    )
    ends = np.array([math.floor(low), math.floor(high)], "M8[s]").astype(f"M8[{unit}]")
    first, last = ends.astype(np.int64) // size
    cuts = (np.arange(first, last + 2) * size).astype(f"M8[{unit}]")
    shown = cuts.astype("M8[m]") if unit == "h" else cuts
    names = [name.replace("T", " ") for name in np.datetime_as_string(shown).tolist()]
    return Scale(cuts.astype("M8[s]").astype(np.int64) * scale, names)
