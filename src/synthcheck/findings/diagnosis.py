"""What a metric gives back: a score, and on request the story behind it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from synthcheck.columns import tagged
from synthcheck.columns.table import Table
from synthcheck.errors import SynthcheckError
from synthcheck.results import Status
from synthcheck.summaries.rows.predicates import RowTest
from synthcheck.summaries.rows.violations import SEPARATOR, Violations
from synthcheck.wording import counted, listed

Side = Literal["real", "synthetic", "neither"]

FALSE_ALARM_RATE = 0.05
ROWS_NAMED = 3


@dataclass(frozen=True)
class Context:
    """Whether rare real values may be shown, and how many checks share the false alarm rate.

    `private` holds every table of real data in the run.
    """

    reveal: bool = False
    checks: int = 1
    private: tuple[Table, ...] = ()

    @property
    def alpha(self) -> float:
        """The false alarm rate of one test. A check makes up to two."""
        return FALSE_ALARM_RATE / (2 * self.checks)


@dataclass(frozen=True)
class Diagnosis:
    """The part of a check that a metric knows. The attributes are those of `Check`."""

    status: Status
    message: str
    severity: float = 0.0
    expected: float | None = None
    failed_rows: int | None = None
    values: dict[Any, int] = field(default_factory=dict)
    rows: Sequence[int] = field(default_factory=list)
    test: RowTest | None = None
    constraint: dict[str, Any] | None = None


Explainer = Callable[[Context], Awaitable[Diagnosis]]


@dataclass(frozen=True)
class Score:
    """A score, the further keys of its breakdown, and the way to explain it."""

    value: float
    breakdown: dict[str, Any] = field(default_factory=dict)
    explain: Explainer | None = None


class Undefined(Exception):
    """A formula has no value for this data, because of one side.

    A report scores 0 if that is the synthetic side, and leaves the check out otherwise. A metric
    that is called directly raises `error`, or if there is none gives NaN and `breakdown`.
    """

    def __init__(
        self,
        side: Side,
        reason: str,
        error: type[SynthcheckError] | None = None,
        breakdown: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(reason)
        self.side, self.reason, self.error, self.breakdown = side, reason, error, breakdown or {}


def require_values(
    real: int,
    synthetic: int,
    error: type[SynthcheckError] | None = None,
    breakdown: dict[str, Any] | None = None,
) -> None:
    """Stop a metric unless both sides have something to compare."""
    if not real:
        raise Undefined("real", "The real data has no values to compare with.", error, breakdown)
    if not synthetic:
        raise Undefined(
            "synthetic", "The synthetic data has no usable values here.", error, breakdown
        )


def require_rows(synthetic: int) -> None:
    """Stop a metric unless the synthetic side has a row."""
    if not synthetic:
        raise Undefined("synthetic", "The synthetic data has no rows.")


def passing(message: str) -> Diagnosis:
    """Describe a check of single rows, none of which is at fault."""
    return Diagnosis("pass", message, failed_rows=0)


def blaming(violations: Violations, rows: int, message: str, warn_only: bool = False) -> Diagnosis:
    """Describe a check at which some of so many rows are at fault, and point to the first."""
    places = violations.rows.tolist()
    if places:
        first = listed(f"{row + 1:,}" for row in places[:ROWS_NAMED])
        lead = (
            "First at rows"
            if violations.count > ROWS_NAMED
            else "See rows"
            if places[1:]
            else "See row"
        )
        message += f" {lead} {first}."
    values = {_split(value): count for value, count in violations.values.to_dict().items()}
    status: Status = "warn" if warn_only else "fail"
    return Diagnosis(
        status,
        message,
        violations.count / rows,
        None,
        violations.count,
        values,
        places,
        violations.test,
    )


def _split(value: Any) -> Any:
    if not isinstance(value, str) or SEPARATOR not in value:
        return value
    return tuple(None if p == tagged.MARK else tagged.untag(p) for p in value.split(SEPARATOR)[1:])


def out_of(count: int, total: int, noun: str, singular: str, plural: str) -> str:
    """Write `1 of 20 values is` or `3 of 20 values are`."""
    return f"{count:,} of {counted(total, noun)} {singular if count == 1 else plural}"
