"""The front door."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from synthcheck.engine.passes import Progress
from synthcheck.errors import InputError, InputTypeError
from synthcheck.evaluation.options import Missing, Texts
from synthcheck.evaluation.ranking import ranked
from synthcheck.evaluation.running import Run
from synthcheck.output import PathLike
from synthcheck.results import Comparison, Result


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
    json: PathLike | None = None,
    html: PathLike | None = None,
    junit: PathLike | None = None,
    invalid_rows: PathLike | None = None,
    reveal: bool = False,
    missing: Missing = None,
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
        json: A file in which to save the result.
        html: A file in which to save the page.
        junit: A file in which to save a JUnit test case for each check.
        invalid_rows: A `.csv` or `.parquet` file for each offending synthetic row, with reasons.
        reveal: Let messages and charts hold real values that fewer than 5 real rows share.
        missing: The texts or numbers that stand for a missing value, instead of the usual ones.
        encoding: The encoding of text files, if it is not UTF-8.
        memory: The memory to stay within, in bytes or as in `"2GB"`. Larger files are streamed.
        spark: A Spark master, such as `"local[*]"`, with which to read the paths.
        progress: Called with the number of the current pass and the share of it that is done.
    """
    run = Run(
        real,
        metadata,
        holdout=holdout,
        constraints=constraints,
        only=only,
        fail_under=fail_under,
        ignore=ignore,
        json=json,
        html=html,
        junit=junit,
        invalid_rows=invalid_rows,
        reveal=reveal,
        missing=missing,
        encoding=encoding,
        memory=memory,
        spark=spark,
        progress=progress,
    )
    name = os.fspath(synthetic) if isinstance(synthetic, str | os.PathLike) else None
    (result,) = run.judge({name: synthetic})
    run.save(result)
    return result


def compare(
    real: Any,
    candidates: Mapping[str, Any] | Sequence[PathLike],
    metadata: Any = None,
    **options: Any,
) -> Comparison:
    """Evaluate several synthetic data sets, summarising the real one once, and rank them.

    Args:
        real: The real data, as for `evaluate`.
        candidates: The synthetic data sets by name, or a list of their paths.
        metadata: As for `evaluate`, like all the `options`.
    """
    run = Run(real, metadata, **options)
    comparison = ranked(run.judge(_by_name(candidates)))
    run.save(comparison)
    return comparison


def _by_name(candidates: object) -> dict[str | None, Any]:
    if isinstance(candidates, Mapping):
        pairs = [(str(name), given) for name, given in candidates.items()]
    elif isinstance(candidates, list | tuple) and all(
        isinstance(given, str | os.PathLike) for given in candidates
    ):
        pairs = [(os.fspath(given), given) for given in candidates]
    else:
        raise InputTypeError("compare takes a dict of candidates by name, or a list of paths.")
    if not pairs:
        raise InputError("There are no candidates to compare.")
    named: dict[str | None, Any] = {}
    for name, given in pairs:
        if name in named:
            raise InputError(f"The candidate {name} is given twice. Name each once.")
        named[name] = given
    return named
