"""The front door."""

import os
from collections.abc import Mapping
from typing import Any

from synthcheck.dataset.binding import bind
from synthcheck.engine import run
from synthcheck.engine.passes import Passes, Progress
from synthcheck.errors import InputError
from synthcheck.evaluation.judging import Request, judge
from synthcheck.evaluation.options import (
    Texts,
    as_tuple,
    chosen_areas,
    listed_constraints,
    thresholds,
)
from synthcheck.metadata import parse_metadata
from synthcheck.results import Result
from synthcheck.sources.files import FileOptions
from synthcheck.sources.opening import is_database, open_database


def evaluate(
    real: Any,
    synthetic: Any,
    metadata: Any = None,
    *,
    holdout: Any = None,
    constraints: Any = None,
    only: Texts = None,
    fail_under: Mapping[str, float] | Texts = None,
    ignore: Texts = None,
    reveal: bool = False,
    missing: Texts = None,
    encoding: str | None = None,
    memory: int | str | None = None,
    spark: str | None = None,
    progress: Progress | None = None,
) -> Result:
    """Check synthetic data against real data, on every row.

    Args:
        real: A pandas, Polars, Arrow or Spark table, a path or glob, a dict of those, or a folder.
        synthetic: The same for the synthetic data.
        metadata: SDV's metadata as a dict, a file or an object. By default it is inferred.
        holdout: Real data that the generator never saw, for the privacy checks.
        constraints: Constraints in SDMetrics' form, as a list of dicts or a JSON file.
        only: The areas to check. By default, all.
        fail_under: Areas to judge by their score, such as `{"quality": 0.9}`.
        ignore: Checks to waive, each as `TABLE[.COLUMN][:METRIC]`.
        reveal: Let messages hold real values that fewer than 5 real rows share.
        missing: The texts that stand for a missing value, instead of the usual ones.
        encoding: The encoding of text files, if it is not UTF-8.
        memory: The memory to stay within, in bytes or as in `"2GB"`. Larger files are streamed.
        spark: A Spark master, such as `"local[*]"`, with which to read the paths.
        progress: Called with the number of the current pass and the share of it that is done.
    """
    areas = chosen_areas(only)
    request = Request(
        areas,
        thresholds(fail_under, areas),
        as_tuple(ignore),
        reveal,
        listed_constraints(constraints),
    )
    described = None if metadata is None else parse_metadata(metadata)
    markers = None if missing is None else as_tuple(missing)
    options = FileOptions(encoding)
    real_tables = open_database(real, "real", options)
    synthetic_tables = open_database(synthetic, "synthetic", options)
    held_out = None if holdout is None else open_database(holdout, "holdout", options)

    async def work() -> Result:
        named = is_database(real) and is_database(synthetic)
        database = await bind(real_tables, synthetic_tables, described, markers, named, held_out)
        if not any(table.real_rows for table in database.tables.values()):
            label = next(iter(database.tables.values())).real.label
            raise InputError(f"There are no rows in {label}, so there is nothing to compare with.")
        name = os.fspath(synthetic) if isinstance(synthetic, str | os.PathLike) else None
        return await judge(database, request, name)

    return run(work(), Passes(progress, memory, spark))
