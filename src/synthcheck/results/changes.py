"""How a result's findings differ from those of an earlier one."""

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["new", "worse", "better", "gone"]
KINDS: tuple[Kind, ...] = ("new", "worse", "better", "gone")


@dataclass(frozen=True)
class Change:
    """One finding that is not as it was.

    Attributes:
        clear: Whether the change is beyond chance and matters. Only such a one can fail the run.
        title: The finding's cause, in plain words.
        message: The figures before and now.
        check: Its position among the result's checks, if the check is still there.
    """

    kind: Kind
    clear: bool
    metric: str
    table: str | None
    columns: list[str]
    title: str
    message: str
    check: int | None = None

    @property
    def is_regression(self) -> bool:
        """Whether it fails the run."""
        return self.clear and self.kind in ("new", "worse")


@dataclass(frozen=True)
class Baseline:
    """A comparison with an earlier result.

    Attributes:
        name: The synthetic data of the earlier result.
        release: The release that made it, if it says.
        unchanged: How many findings are as they were.
        uncompared: How many findings are of a kind that the earlier run did not look for.
    """

    name: str | None
    release: str | None
    changes: list[Change] = field(default_factory=list)
    unchanged: int = 0
    uncompared: int = 0
