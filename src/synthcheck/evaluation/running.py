"""One run: from what the user passed, through the engine, to results and their files."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from synthcheck.dataset.binding import bind
from synthcheck.engine import run
from synthcheck.engine.passes import Passes, Progress
from synthcheck.errors import InputError
from synthcheck.evaluation.invalid_rows import extracting
from synthcheck.evaluation.judging import Request, judge
from synthcheck.evaluation.options import (
    Missing,
    Texts,
    as_tuple,
    chosen_areas,
    listed_constraints,
    thresholds,
)
from synthcheck.evaluation.outputs import check_outputs
from synthcheck.metadata import parse_metadata
from synthcheck.output import PathLike
from synthcheck.results import Comparison, Result
from synthcheck.sources.files import FileOptions
from synthcheck.sources.opening import input_files, is_database, open_database
from synthcheck.summaries.base import gather


@dataclass(frozen=True)
class Run:
    """The arguments of `evaluate`, but for the synthetic data."""

    real: Any
    metadata: Any
    _: KW_ONLY
    holdout: Any = None
    constraints: Any = None
    only: Texts = None
    fail_under: Mapping[str, float] | Texts = None
    ignore: Texts = None
    json: PathLike | None = None
    html: PathLike | None = None
    junit: PathLike | None = None
    invalid_rows: PathLike | None = None
    reveal: bool = False
    missing: Missing = None
    encoding: str | None = None
    memory: int | str | None = None
    spark: str | None = None
    progress: Progress | None = None

    def judge(self, candidates: Mapping[str | None, Any]) -> list[Result]:
        """Judge every candidate in the same passes, and write the invalid rows if asked to."""
        areas = chosen_areas(self.only)
        request = Request(
            areas,
            thresholds(self.fail_under, areas),
            as_tuple(self.ignore),
            self.reveal,
            listed_constraints(self.constraints),
        )
        inputs = input_files(
            [self.real, *candidates.values(), self.holdout], [self.metadata, self.constraints]
        )
        check_outputs([self.json, self.html, self.junit, self.invalid_rows], inputs)
        if self.spark is not None and self.invalid_rows is not None:
            raise InputError("Invalid rows cannot be written on Spark. Leave out one of the two.")
        described = None if self.metadata is None else parse_metadata(self.metadata)
        markers = None if self.missing is None else as_tuple(self.missing)
        with extracting(self.invalid_rows, list(candidates)) as extract:
            options = FileOptions(self.encoding)
            real = open_database(self.real, "real", options)
            opened = {n: open_database(c, "synthetic", options) for n, c in candidates.items()}
            holdout = (
                None if self.holdout is None else open_database(self.holdout, "holdout", options)
            )

            async def work(name: str | None) -> Result:
                named = is_database(self.real) and is_database(candidates[name])
                database = await bind(real, opened[name], described, markers, named, holdout)
                if not any(table.real_rows for table in database.tables.values()):
                    label = next(iter(database.tables.values())).real.label
                    raise InputError(
                        f"There are no rows in {label}, so there is nothing to compare with."
                    )
                result = await judge(database, request, name)
                if extract is not None:
                    await extract.add(database, result)
                # A row test holds its table, which a result must not keep alive.
                checks = [c if c.test is None else replace(c, test=None) for c in result.checks]
                return replace(result, checks=checks, inputs=inputs)

            passes = Passes(self.progress, self.memory, self.spark)
            return run(gather(map(work, candidates)), passes)

    def save(self, outcome: Result | Comparison) -> None:
        """Write the files that were asked for."""
        for path, write in (
            (self.json, outcome.to_json),
            (self.html, outcome.to_html),
            (self.junit, outcome.to_junit),
        ):
            if path is not None:
                write(path)
