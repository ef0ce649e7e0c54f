"""The outcome of evaluating one synthetic data set, or several."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

import msgspec

from synthcheck.output import PathLike, write_text
from synthcheck.results.charts import Charts
from synthcheck.results.check import AREAS, Check
from synthcheck.results.storage import FORMAT_VERSION, dumps, read_saved, refuse_input, restore

Verdict = Literal["passed", "passed with warnings", "failed"]


@dataclass(frozen=True)
class TableSize:
    """How much of a table there was to compare."""

    real_rows: int
    synthetic_rows: int
    columns: int


class _Outputs:
    """The forms in which an outcome is shown and saved. Each method gives the text too."""

    def _results(self) -> Sequence["Result"]:
        raise NotImplementedError

    def _content(self) -> Any:
        raise NotImplementedError

    def _saved(self, text: str, path: PathLike | None) -> str:
        if path is not None:
            refuse_input(path, (file for result in self._results() for file in result.inputs))
            write_text(path, text)
        return text

    def to_json(self, path: PathLike | None = None) -> str:
        """Write JSON, which `load` reads back."""
        return self._saved(dumps(self._content()), path)

    def to_html(self, path: PathLike | None = None) -> str:
        """Write one page that needs no other file and no network."""
        from synthcheck.render.page import page

        return self._saved(page(self._results()), path)

    def to_junit(self, path: PathLike | None = None) -> str:
        """Write JUnit XML with a test case for each check."""
        from synthcheck.render.junit import junit

        return self._saved(junit(self._results()), path)

    def _repr_html_(self) -> str:
        from synthcheck.render.page import framed

        return framed(self._results())

    def __repr__(self) -> str:
        from synthcheck.render.terminal import plain_text

        return plain_text(self._results())


@dataclass(frozen=True, repr=False)
class Result(_Outputs):
    """The verdict on a synthetic data set, with its scores and every check behind it.

    Attributes:
        scores: For validity and quality, from 0 to 1; None where nothing could be scored.
        expected: What fresh real data of the same size would score.
        notes: What was assumed or left unchecked.
        waived: The `ignore` entries in force.
        fail_under: The areas that were judged by their score, and the least score that passes.
        name: The synthetic file or candidate.
        areas: The areas that were asked for.
        revealed: Whether messages and charts may hold rare real values.
        charts: What the page's pictures are drawn from.
        inputs: The files that were read, which no output may replace. Never saved.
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
    areas: list[str] = field(default_factory=lambda: list(AREAS))
    revealed: bool = False
    charts: Charts = field(default_factory=Charts)
    format_version: int = FORMAT_VERSION
    inputs: tuple[str, ...] = field(default=(), compare=False)

    @property
    def findings(self) -> list[Check]:
        """The checks that fail or warn, worst first."""
        found = (check for check in self.checks if check.is_finding)
        return sorted(found, key=lambda check: (check.status != "fail", -check.severity))

    def to_dict(self) -> dict[str, Any]:
        """Give the content of the JSON result."""
        content = {each.name: getattr(self, each.name) for each in fields(self) if each.compare}
        del content["checks"], content["charts"]
        return {
            "format_version": self.format_version,
            **msgspec.to_builtins(content),
            "checks": [check.to_dict() for check in self.checks],
            "charts": msgspec.to_builtins(self.charts),
        }

    def _results(self) -> Sequence["Result"]:
        return [self]

    def _content(self) -> Any:
        return self.to_dict()


class Comparison(_Outputs, list[Result]):
    """The results of several candidates, the best first."""

    @property
    def passed(self) -> bool:
        """Whether every candidate passed."""
        return all(result.passed for result in self)

    def _results(self) -> Sequence[Result]:
        return self

    def _content(self) -> Any:
        return [result.to_dict() for result in self]


def load(path: PathLike) -> Result | Comparison:
    """Read a result or a comparison that `to_json` or `--json` saved."""
    content = read_saved(path, "result")
    if isinstance(content, list):
        return Comparison(restore(content, list[Result], path, "result"))
    return restore(content, Result, path, "result")
