"""What every metric has: `compute`, `compute_breakdown`, `explain` and `normalize`."""

import math
import os
from dataclasses import replace
from typing import Any, ClassVar

from synthcheck.checks.score import Context, Score, Undefined, attempt
from synthcheck.engine import run
from synthcheck.errors import InputError, SynthcheckError
from synthcheck.goal import Goal
from synthcheck.results import Check
from synthcheck.sources.opening import open_columns


class BaseMetric:
    """A metric, called on its class.

    A subclass gives `score`, a coroutine that takes the user's arguments and awaits summaries.
    """

    name: ClassVar[str | None] = None
    goal: ClassVar[Goal] = Goal.MAXIMIZE
    min_value: ClassVar[float] = 0.0
    max_value: ClassVar[float] = 1.0
    area: ClassVar[str] = "quality"
    by_parts: ClassVar[bool] = False
    """Whether the breakdown lists columns, tables or the like, without the overall score."""

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls):
            cls.name = cls.__name__

    @classmethod
    async def score(cls, real_data: Any, synthetic_data: Any, *args: Any, **options: Any) -> Score:
        """Open the data and measure it."""
        raise NotImplementedError

    @classmethod
    def compute(cls, *args: Any, **options: Any) -> float:
        """Give the score of `synthetic_data` against `real_data`. The class lists its options."""
        return cls._direct(*args, **options).value

    @classmethod
    def compute_breakdown(cls, *args: Any, **options: Any) -> dict[Any, Any]:
        """Give the score and its parts. It takes the arguments of `compute`."""
        score = cls._direct(*args, **options)
        return score.breakdown if cls.by_parts else {"score": score.value} | score.breakdown

    @classmethod
    def explain(cls, *args: Any, reveal: bool = False, **options: Any) -> Check:
        """Give a check that says what is wrong, and where. It takes the arguments of `compute`.

        With `reveal`, its message may hold rare real values.
        """
        real = args[0] if args else options.get("real_data")

        async def check() -> Check:
            score = await attempt(cls.score(*args, **options))
            names = {"metric": cls.__name__, "columns": _names(real)}
            return await score.judge(Context(reveal), cls.area, **names)

        return replace(run(check()), test=None)

    @classmethod
    def _direct(cls, *args: Any, **options: Any) -> Score:
        try:
            return run(cls.score(*args, **options))
        except Undefined as undefined:
            if undefined.error is not None:
                raise undefined.error(undefined.reason) from None
            return Score(math.nan, undefined.breakdown)

    @classmethod
    def normalize(cls, raw_score: float) -> float:
        """Map a score onto 0 to 1, where 1 is best."""
        if raw_score < cls.min_value or raw_score > cls.max_value:
            raise InputError(
                f"A score of {cls.__name__} lies from {cls.min_value} to {cls.max_value}."
            )
        share = _share(raw_score, cls.min_value, cls.max_value)
        return 1 - share if cls.goal is Goal.MINIMIZE else share

    @classmethod
    def get_subclasses(cls, include_parents: bool = False) -> dict[str, type[BaseMetric]]:
        """Give the metrics of this kind by name, and with `include_parents` their bases too."""
        found: dict[str, type[BaseMetric]] = {}
        for subclass in cls.__subclasses__():
            below = subclass.get_subclasses(include_parents)
            found |= below | ({subclass.__name__: subclass} if include_parents or not below else {})
        return found


def _share(score: float, low: float, high: float) -> float:
    """Map a range onto 0 to 1: evenly if it has two ends, and else exponentially."""
    if math.isinf(low) and math.isinf(high):
        return math.exp(min(score, 0)) / (1 + math.exp(-abs(score)))
    if math.isinf(low):
        return math.exp(score - high)
    return -math.expm1(low - score) if math.isinf(high) else (score - low) / (high - low)


def _names(data: Any) -> list[str]:
    """Give the names of the columns that a metric was called on, where they have any."""
    if data is None or isinstance(data, dict | str | os.PathLike):
        return []
    parts = data if isinstance(data, tuple) and all(hasattr(p, "shape") for p in data) else [data]
    fields = (field for part in parts for field in open_columns(part, "the real data"))
    return [str(field.name) for field in fields if field.name is not None]


def compute_metrics(
    metrics: dict[str, type[BaseMetric]],
    real_data: Any,
    synthetic_data: Any,
    metadata: Any = None,
    **options: Any,
) -> Any:
    """Run several table metrics, and give a pandas frame with a row for each."""
    import pandas as pd

    rows = []
    for key, metric in metrics.items():
        raw = normalized = error = None
        try:
            raw = metric.compute(real_data, synthetic_data, metadata, **options)
            normalized = metric.normalize(raw)
        except SynthcheckError as raised:
            error = str(raised)
        rows.append(
            {"metric": key, "name": metric.name, "raw_score": raw, "normalized_score": normalized}
            | {"min_value": metric.min_value, "max_value": metric.max_value}
            | {"goal": metric.goal.name, "error": error}
        )
    return pd.DataFrame(rows)
