"""The outcome of evaluating one synthetic data set."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal

from synthcheck.output import PathLike, write_text
from synthcheck.results.check import Check
from synthcheck.results.storage import FORMAT_VERSION, dumps, read_saved, restore

Verdict = Literal["passed", "passed with warnings", "failed"]


@dataclass(frozen=True)
class TableSize:
    """How much of a table there was to compare."""

    real_rows: int
    synthetic_rows: int
    columns: int


@dataclass(frozen=True, repr=False)
class Result:
    """The verdict on a synthetic data set, with its scores and every check behind it.

    Attributes:
        scores: For validity and quality, from 0 to 1; None where nothing could be scored.
        expected: What fresh real data of the same size would score.
        notes: What was assumed or left unchecked.
        waived: The `ignore` entries in force.
        fail_under: The areas that were judged by their score, and the least score that passes.
        name: The synthetic file or candidate.
    """

    passed: bool
    verdict: Verdict
    scores: dict[str, float | None]
    checks: list[Check]
    expected: dict[str, float | None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    waived: list[str] = field(default_factory=list)
    fail_under: dict[str, float] = field(default_factory=dict)
    tables: dict[str, TableSize] = field(default_factory=dict)
    name: str | None = None
    format_version: int = FORMAT_VERSION

    @property
    def findings(self) -> list[Check]:
        """The checks that fail or warn, worst first."""
        found = (check for check in self.checks if check.is_finding)
        return sorted(found, key=lambda check: (check.status != "fail", -check.severity))

    def to_dict(self) -> dict[str, Any]:
        """Give the content of the JSON result."""
        content = {each.name: getattr(self, each.name) for each in fields(self)}
        del content["checks"]
        checks = [check.to_dict() for check in self.checks]
        return {"format_version": self.format_version} | content | {"checks": checks}

    def to_json(self, path: PathLike | None = None) -> str:
        """Give the result as JSON, and save it if a path is given. `load` reads it back."""
        text = dumps(self.to_dict())
        if path is not None:
            write_text(path, text)
        return text

    def __repr__(self) -> str:
        from synthcheck.render.terminal import plain_text

        return plain_text(self)


def load(path: PathLike) -> Result:
    """Read a result that `to_json` or `--json` saved."""
    return restore(read_saved(path, "result"), Result, path, "result")
