"""One question about the synthetic data, and its answer."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal

from synthcheck.wording import percent, printable

Status = Literal["pass", "warn", "fail", "not_applicable"]
STATUSES: tuple[Status, ...] = ("fail", "warn", "pass", "not_applicable")
"""The worst comes first."""
AREAS = ("validity", "quality", "rules", "privacy", "utility")


@dataclass(frozen=True)
class Waived:
    """The entry of `ignore` that set a check aside, and the status and cause that it had."""

    by: str
    status: Status
    cause: str | None = None


@dataclass(frozen=True, repr=False)
class Check:
    """The answer of one metric, for some columns of a table.

    Attributes:
        score: From 0 to 1, or None where the check does not apply.
        expected: What fresh real data of the same size would score, where that is not 1.
        failed_rows: How many synthetic rows are at fault, where single rows can be.
        message: What is wrong, in words that hold no rare real value. Rows count from 1 in it.
        severity: Ranks findings of one status. It is about the share of rows affected.
        group: The property of the report that the check belongs to, such as `Column Shapes`.
        counted: Whether the score is part of its area's score.
        waived: Whether the user set the check aside. Its status is then `not_applicable`.
        constraint: A learned rule as a constraint in SDMetrics' form, where a class fits.
        cause: What a finding points to, in plain words. Those that share it are one problem.
        advice: One sentence on what to do about a finding.
        details: The figures behind the message, as plain data.
        waiver: What a waiver set aside.
        values: The offending synthetic values and their counts. Never printed or saved.
        rows: The positions, from 0, of the offending synthetic rows. Never printed or saved.
        test: Internal: finds the offending rows while the tables are open.
        sweeping: Internal: whether other findings on its subject are mere symptoms of it.
    """

    area: str
    metric: str
    table: str | None
    columns: list[str]
    status: Status
    score: float | None
    expected: float | None = None
    failed_rows: int | None = None
    message: str = ""
    severity: float = 0.0
    group: str | None = None
    counted: bool = True
    waived: bool = False
    constraint: dict[str, Any] | None = None
    cause: str | None = None
    advice: str | None = None
    details: dict[str, Any] = field(default_factory=dict)
    waiver: Waived | None = None
    values: dict[Any, int] = field(default_factory=dict, compare=False)
    rows: Sequence[int] = field(default_factory=list, compare=False)
    test: Any = field(default=None, compare=False)
    sweeping: bool = field(default=False, compare=False)

    @property
    def is_finding(self) -> bool:
        """Whether the check warns or fails."""
        return self.status in ("warn", "fail")

    def to_dict(self) -> dict[str, Any]:
        """Give the attributes that are fit to share."""
        content = {each.name: getattr(self, each.name) for each in fields(self) if each.compare}
        return content | {"waiver": self.waiver and asdict(self.waiver)}

    def __repr__(self) -> str:
        columns = f" of {', '.join(self.columns)}" if self.columns else ""
        score = "" if self.score is None else f", {percent(self.score)}"
        return printable(f"<{self.metric}{columns}: {self.status}{score}. {self.message}>")
