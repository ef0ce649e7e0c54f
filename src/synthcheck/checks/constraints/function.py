"""The one constraint that runs code: a function that a Python caller hands over."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from synthcheck.checks.constraints.base import Applied, BaseConstraint, Part
from synthcheck.checks.constraints.parameters import ColumnName, OneOrMore
from synthcheck.columns.table import Field
from synthcheck.dataset.database import MatchedColumn
from synthcheck.errors import InputError
from synthcheck.metadata import Name
from synthcheck.summaries.base import gather
from synthcheck.summaries.constraints.function import Function, IsNotComputed, name_of
from synthcheck.summaries.counts.nulls import kind_of
from synthcheck.wording import listed, quote


@dataclass
class ColumnFormula(BaseConstraint):
    """The output is what a function returns for a pandas frame of the inputs, or both are missing.

    Give the function as `formula_function`. A call of this class may instead name one in a module
    that is imported already. A dict may not, since it could have come from a file.

    >>> from polars import DataFrame
    >>> constraint = ColumnFormula(["name"], "initial", formula_function=lambda t: t["name"].str[0])
    >>> constraint.get_score(DataFrame({"name": ["Ada", "Bo"], "initial": ["A", "C"]}))
    0.5
    """

    input_column_names: OneOrMore
    output_column_name: ColumnName
    formula_function_name: str | None = None
    module_name: str = "__main__"
    table_name: str | None = None
    formula_function: Any = None

    @classmethod
    def check_dict(cls, parameters: Mapping[str, Any]) -> None:
        if not callable(parameters.get("formula_function")):
            raise InputError(
                "The constraint ColumnFormula cannot find its function by name, since a file could "
                "then run code. In Python, add the function itself to the parameters, as "
                "'formula_function': my_function. In a file, use Formula or DateOffset."
            )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.formula_function is None and (name := self.formula_function_name) is not None:
            module = quote(self.module_name)
            if self.module_name not in sys.modules:
                self.refuse(f"imports nothing. Import {module} first")
            self.formula_function = getattr(sys.modules[self.module_name], name, None)
            if self.formula_function is None:
                self.refuse(f"names the function {quote(name)}, which the module {module} lacks")
        if not callable(self.formula_function):
            self.refuse("needs a function as its formula_function")

    @property
    def names(self) -> Sequence[Name]:
        return *self.input_column_names, self.output_column_name

    def claim(self, columns: list[MatchedColumn]) -> str:
        *inputs, output = (quote(column.name) for column in columns)
        function = quote(name_of(self.formula_function))
        return f"{output} is what the function {function} gives for {listed(inputs, 8)}"

    async def parts(self, applied: Applied) -> list[Part]:
        *columns, output = applied.columns
        outputs, *inputs = await gather([output.read(), *map(_as_passed, columns)])
        table, terms = (
            applied.table,
            (tuple(self.input_column_names), Function(self.formula_function)),
        )
        tests = [
            IsNotComputed(
                tuple(pair[side] for pair in inputs),
                tuple(dict.fromkeys((outputs[side], outputs[side].stored))),
                *terms,
                rows,
            )
            for side, rows in ((1, table.synthetic_rows), (0, table.real_rows))
        ]
        return [Part(table, tests)]


async def _as_passed(column: MatchedColumn) -> tuple[Field, Field]:
    """Read a column as its sdtype says, but leave as text the dates that a typed table holds so."""
    stored = column.real, column.synthetic
    dated = column.spec.sdtype == "datetime" and not column.real.table.untyped
    if dated and await gather(map(kind_of, stored)) == ["text", "text"]:
        return stored
    return await column.read()
