"""Finding a constraint's table and columns, and reading them as it needs."""

from collections.abc import Sequence

from synthcheck.checks.rules.columns import Quantity, quantity
from synthcheck.dataset.database import Database, MatchedColumn, MatchedTable
from synthcheck.dataset.names import match_names
from synthcheck.dataset.resolve import as_continuous
from synthcheck.errors import ConstraintNotApplicableError, InputTypeError
from synthcheck.metadata import Name
from synthcheck.summaries.counts.nulls import kind_of
from synthcheck.wording import listed, quote, suggestion


def find_table(database: Database, name: str | None, constraint: str, lone: bool) -> MatchedTable:
    """Find a table. With `lone`, the only table answers to any name, as a file's is arbitrary."""
    names = list(database.tables)
    place = (
        0 if len(names) == 1 and (lone or name is None) else match_names([name], names).get(name)
    )
    if name is None and len(names) > 1:
        problem = "needs a table_name."
    elif place is None:
        problem = f"names the table {quote(name)}, which the data lacks.{suggestion(name, names)}"
    else:
        return database.tables[names[place]]
    raise ConstraintNotApplicableError(
        f"The constraint {constraint} {problem} The data has {listed(map(quote, names), 8)}."
    )


def find_columns(
    table: MatchedTable, names: Sequence[Name], constraint: str
) -> list[MatchedColumn]:
    """Find columns of the real table."""
    places = match_names(list(dict.fromkeys(names)), list(table.columns))
    for name in names:
        if name not in places:
            raise ConstraintNotApplicableError(
                f"The constraint {constraint} names the column {quote(name)}, which "
                f"{table.real.label} lacks.{suggestion(name, table.columns)}"
            )
    columns = list(table.columns.values())
    return [columns[places[name]] for name in names]


async def as_quantity(column: MatchedColumn, constraint: str, dates: bool = False) -> Quantity:
    """Read a column as numbers, or with `dates` as either, even if it is not described so."""
    found = await quantity(column)
    if found is None:
        try:
            sides = column.real, column.synthetic
            read = await as_continuous(sides, None, column.spec.datetime_format, column.markers)
            found = Quantity(column, await kind_of(read.fields[0]), *read.fields)
        except InputTypeError:
            found = None
    if found is None or (found.kind == "datetime" and not dates):
        raise ConstraintNotApplicableError(
            f"The constraint {constraint} needs numbers{' or dates' * dates}, "
            f"which {column.real.label} does not hold."
        )
    return found
