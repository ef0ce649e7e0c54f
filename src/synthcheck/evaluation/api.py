"""The functions that users call."""

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Unpack, cast

from synthcheck.dataset import binding
from synthcheck.dataset.infer import date_format
from synthcheck.dataset.names import named_fields
from synthcheck.engine import run
from synthcheck.errors import InputError, InputTypeError
from synthcheck.evaluation.arguments import Settings
from synthcheck.evaluation.config import with_config
from synthcheck.evaluation.runner import judge_candidates
from synthcheck.evaluation.tables import require_database
from synthcheck.evaluation.verdict import rank_candidates
from synthcheck.options import FLAGS, Missing, Options, Texts
from synthcheck.output import PathLike, scratch_scope
from synthcheck.results import Comparison, Result
from synthcheck.sources.databases.addresses import public_name
from synthcheck.sources.files import FileOptions
from synthcheck.sources.opening import open_database


def _with_options[F: Callable[..., Any]](function: F) -> F:
    """Spell out the options in a function's signature and docstring, for `help` and editors."""
    signature = inspect.signature(function)
    *own, _ = signature.parameters.values()
    keyword = partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY)
    more = (
        keyword(name, default=False if name == "reveal" else None)
        for name in Options.__annotations__
    )
    function.__signature__ = signature.replace(parameters=[*own, *more])  # type: ignore[attr-defined]
    lines = [f"{name}: {flag.help} {flag.in_python}".rstrip() for name, flag in FLAGS.items()]
    lines.append("progress: Called with the number of the current pass and the share that is done.")
    function.__doc__ = "\n        ".join([(function.__doc__ or "").rstrip(), *lines])
    return function


@_with_options
def evaluate(real: Any, synthetic: Any, metadata: Any = None, **options: Unpack[Options]) -> Result:
    """Check synthetic data against real data, on every row.

    Args:
        real: A pandas, Polars, Arrow or Spark table, a path or glob, a dict of those, a folder,
            or a database's file, URL, connection or engine.
        synthetic: The same for the synthetic data.
    """
    name = public_name(synthetic) if isinstance(synthetic, str | os.PathLike) else None
    metadata, options = _configured(metadata, options)
    with scratch_scope():
        (result,) = judge_candidates(real, {name: synthetic}, metadata, options)
    _save(result, options)
    return result


@_with_options
def compare(
    real: Any,
    candidates: Mapping[str, Any] | Sequence[PathLike],
    metadata: Any = None,
    **options: Unpack[Options],
) -> Comparison:
    """Evaluate several synthetic data sets, summarising the real one once, and rank them.

    Args:
        real: The real data, as for `evaluate`.
        candidates: The synthetic data sets by name, or a list of their paths.
    """
    metadata, options = _configured(metadata, options)
    with scratch_scope():
        comparison = rank_candidates(
            judge_candidates(real, _by_name(candidates), metadata, options)
        )
    _save(comparison, options)
    return comparison


def _configured(metadata: Any, options: Options) -> tuple[Any, Options]:
    merged = with_config({**options, "metadata": metadata})
    merged = {name: None if value is False else value for name, value in merged.items()}
    return merged.pop("metadata"), cast(Options, merged)


def _save(outcome: Result | Comparison, options: Options) -> None:
    for form in ("json", "html", "junit"):
        if (path := options.get(form)) is not None:
            getattr(outcome, f"to_{form}")(path)


def _by_name(candidates: object) -> dict[str | None, Any]:
    if isinstance(candidates, Mapping):
        pairs = [(str(name), given) for name, given in candidates.items()]
    elif isinstance(candidates, list | tuple) and all(
        isinstance(given, str | os.PathLike) for given in candidates
    ):
        pairs = [(public_name(given), given) for given in candidates]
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


def infer_metadata(
    real: Any, *, tables: Texts = None, missing: Missing = None, encoding: str | None = None
) -> dict[str, Any]:
    """Give what `evaluate` would assume about the real data, in SDV's format. It holds no value."""
    settings = Settings({"missing": missing, "tables": tables})
    markers = settings.markers
    require_database(settings.tables, [real])

    async def work() -> dict[str, Any]:
        opened = open_database(real, "real", FileOptions(encoding), settings.tables)
        metadata, _ = await binding.infer_metadata(tuple(opened.items()), markers)
        content = metadata.to_dict()
        for name, table in content["tables"].items():
            fields = named_fields(opened[name])
            for column, spec in table["columns"].items():
                if spec["sdtype"] == "datetime" and (
                    format_ := await date_format(fields[column], markers)
                ):
                    spec["datetime_format"] = format_
        return content

    return run(work())
