"""What the pictures of a result are drawn from: shares of rows, in a bounded number of groups."""

from dataclasses import dataclass, field
from typing import Literal

BarKind = Literal["value", "pooled", "missing", "invented"]


@dataclass(frozen=True)
class Bar:
    """The share of each side's rows in one group. `invented` groups have only synthetic rows."""

    label: str
    real: float
    synthetic: float
    kind: BarKind = "value"


@dataclass(frozen=True)
class Histogram:
    """Consecutive intervals. `ticks` names the place at which each bar starts, if it has one."""

    bars: list[Bar] = field(default_factory=list)
    ticks: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Distribution:
    """A column on both sides: numbers or dates as a histogram, and other groups as bars.

    With a `parent`, it is the number of children that the rows of that table have through the
    foreign key `column`. `checks` holds the positions of the result's checks that it illustrates.
    Every relationship has one, which is empty if there was nothing to count.
    """

    table: str
    column: str
    histogram: Histogram
    bars: list[Bar]
    checks: list[int] = field(default_factory=list)
    parent: str | None = None


@dataclass(frozen=True)
class Grid:
    """The share of each side's rows in each combination of two columns' groups.

    `faulty` has the share of synthetic rows that the check blames, if it blames single rows.
    """

    rows: list[str]
    columns: list[str]
    real: list[list[float]]
    synthetic: list[list[float]]
    check: int = 0
    faulty: list[list[float]] = field(default_factory=list)


@dataclass(frozen=True)
class Picture:
    """What a check of sequences measured: `bars`, or a `grid` of each value and the next."""

    caption: str
    bars: list[Bar] = field(default_factory=list)
    grid: Grid | None = None
    check: int = 0


@dataclass(frozen=True)
class Charts:
    """Every picture of a result."""

    distributions: list[Distribution] = field(default_factory=list)
    grids: list[Grid] = field(default_factory=list)
    sequences: list[Picture] = field(default_factory=list)
