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
        peer: Who runs `theirs`.
        shared: Cases with the same key share one timing of the peer.
        self_timed: `ours` runs in another Python, and gives its seconds and its score.
        seconds: No further run starts once a side's runs have taken this long.
    """

    ours: Callable[[], float]
    theirs: Callable[[], float]
    scale: float = 1.0
    agree: Callable[[], float] | None = None
    tolerance: float = 1e-4
    peer: str = "SDMetrics"
    shared: object = None
    self_timed: bool = False
    seconds: float = 20


@dataclass(frozen=True)
class Case:
    """A piece of work.

    `target` is the least ratio of the peer's time to ours. Without one, we may be at most 2 ms
    slower. With `if_slow`, the target holds only where the peer takes over 10 ms.
    """

    name: str
    prepare: Callable[[], Sides]
    target: float | None = None
    if_slow: bool = False
