import warnings
from dataclasses import replace
from typing import Any

from synthcheck.checks.score import Score, Undefined
from synthcheck.checks.validity.constraints import constraint_adherence
from synthcheck.errors import ConstraintNotApplicableError
from synthcheck.multi_table.base import MultiTableMetric
from synthcheck.multi_table.statistical.constraints import load_constraint_from_dict
from synthcheck.wording import percent


class ConstraintAdherence(MultiTableMetric):
    """The share of a table's synthetic rows that obey a constraint. The best score is 1.

    It warns if the real data breaks the constraint. If the constraint does not suit the data, it
    warns with the reason and gives NaN.

    >>> from polars import DataFrame
    >>> real = {"people": DataFrame({"born": [1900, 1950], "died": [1970, 2020]})}
    >>> synthetic = {"people": DataFrame({"born": [1910, 1990], "died": [1980, 1960]})}
    >>> parameters = {"low_column_name": "born", "high_column_name": "died"}
    >>> constraint = {"class_name": "Inequality", "parameters": parameters}
    >>> ConstraintAdherence.compute(real, synthetic, None, constraint)
    0.5
    """

    area = "validity"

    @classmethod
    async def score(
        cls, real_data: Any, synthetic_data: Any, metadata: Any = None, constraint: Any = None
    ) -> Score:
        declared = load_constraint_from_dict(constraint)
        try:
            _, applied = await declared.open(real_data, synthetic_data, metadata)
            if applied.lacking:
                raise Undefined("synthetic", applied.lacking)
            score = await constraint_adherence(applied)
        except ConstraintNotApplicableError as error:
            warnings.warn(str(error), stacklevel=2)
            raise Undefined("real", str(error)) from None
        if (real := score.breakdown["real"]) < 1:
            warnings.warn(
                f"The real data does not adhere to the {declared.name} constraint: "
                f"{percent(real)} of its rows do.",
                stacklevel=2,
            )
        return replace(score, breakdown={})
