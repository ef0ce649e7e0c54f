"""The outcome of evaluating one synthetic data set, or several."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

import msgspec

from synthcheck.output import PathLike, write_text
from synthcheck.results import Status
from synthcheck.results.changes import Baseline
from synthcheck.results.charts import Charts
from synthcheck.results.check import AREAS, Check
from synthcheck.results.storage import FORMAT_VERSION, dumps, read_saved, refuse_input, restore

Verdict = Literal["passed", "passed with warnings", "failed"]
NEAR_MISS_SHARE = 0.01


@dataclass(frozen=True)
class TableSize:
    """How much of a table there was to compare. Unless `named`, its name is just its file's."""

    real_rows: int
    synthetic_rows: int
    columns: int
    named: bool = True


@dataclass(frozen=True)
class Problem:
    """Findings that have one cause.

    Attributes:
        title: Names the cause in plain words.
        advice: What to do about it.
        findings: The positions, among the result's checks, of those that show it, worst first.
        symptoms: The positions of further findings that follow from it.
    """

    status: Status
    title: str | None
    advice: str | None
    findings: list[int]
    symptoms: list[int] = field(default_factory=list)


class _Outputs:
    """The forms in which an outcome is shown and saved. Each method gives the text too."""

    def _results(self) -> Sequence[Result]:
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
        problems: The findings grouped by their cause, worst first.
        notes: What was assumed or left unchecked.
        waived: The `ignore` entries in force.
        fail_under: The least scores that were required, by area.
        missed: The areas that did not reach theirs.
        name: The synthetic file or candidate.
        areas: The areas that were asked for.
        revealed: Whether messages and charts may hold rare real values.
        charts: What the page's pictures are drawn from.
        reasons: The reason given for each of the `waived` entries that has one.
        baseline: What changed since an earlier result, if one was given.
        release: The release of synthcheck that made it.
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
    problems: list[Problem] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)
    reasons: dict[str, str] = field(default_factory=dict)
    baseline: Baseline | None = None
    release: str | None = None
    format_version: int = FORMAT_VERSION
    inputs: tuple[str, ...] = field(default=(), compare=False)

    @property
    def findings(self) -> list[Check]:
        """The checks that fail or warn, worst first."""
        found = (check for check in self.checks if check.is_finding)
        return sorted(found, key=lambda check: (check.status != "fail", -check.severity))

    @property
    def failures(self) -> list[Check]:
        """The findings that make the verdict "failed", worst first."""
        places = (at for p in self.problems if p.status == "fail" for at in p.findings + p.symptoms)
        return [check for check in map(self.checks.__getitem__, places) if check.status == "fail"]

    @property
    def near_miss(self) -> bool:
        """Whether it fails only on a few invalid rows, which could be repaired or dropped."""
        rows = Counter[str | None]()
        for check in self.failures:
            if check.area == "privacy" or not check.failed_rows:
                return False
            rows[check.table] += check.failed_rows
        few = (
            count <= NEAR_MISS_SHARE * self.tables[str(t)].synthetic_rows
            for t, count in rows.items()
        )
        return bool(rows) and all(few)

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

    def _results(self) -> Sequence[Result]:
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
        return Comparison(_restored(each, path) for each in content)
    return _restored(content, path)


def _restored(content: dict[str, Any], path: PathLike) -> Result:
    """Give a result that was saved without problems one for each metric, and its missed scores."""
    result = restore(content, Result, path, "result")
    if "problems" in content:
        return result
    places, alike = (
        {id(check): place for place, check in enumerate(result.checks)},
        defaultdict(list),
    )
    for check in result.findings:
        # In such a result, an area with a required score was judged by that score alone.
        status = "warn" if check.area in result.fail_under else check.status
        alike[status, check.area, check.metric].append(places[id(check)])
    problems = [Problem(key[0], None, None, some) for key, some in alike.items()]
    missed = [a for a, least in result.fail_under.items() if (result.scores.get(a) or 0) < least]
    return replace(
        result, problems=sorted(problems, key=lambda p: p.status != "fail"), missed=missed
    )
