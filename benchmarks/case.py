"""What a benchmark case is."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"


@dataclass(frozen=True)
class Sides:
    """Two ways to get one score.

    Attributes:
        scale: Multiplies the peer's time, where it runs on a slice of the data.
        agree: Our score on what the peer scored, where that is not what `ours` gives.
        tolerance: How far the scores may differ.
    """

    ours: Callable[[], float]
    theirs: Callable[[], float]
    scale: float = 1.0
    agree: Callable[[], float] | None = None
    tolerance: float = 1e-4


@dataclass(frozen=True)
class Case:
    """A piece of work. `target` is the least ratio of the peer's time to ours."""

    name: str
    prepare: Callable[[], Sides]
    target: float | None = None
