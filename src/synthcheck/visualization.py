"""SDMetrics' four plots, as Plotly figures.

They are for the data's owner, and show rare values and extremes. They are drawn from summaries of
every row, so a figure stays small however large the tables are.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from synthcheck.charts import detail
from synthcheck.charts.categories import category_bars
from synthcheck.charts.figures import COLOURS, Canvas, Figure
from synthcheck.charts.grids import pair_grid
from synthcheck.charts.histograms import continuous_chart, sizes_chart
from synthcheck.charts.style import PlotConfig
from synthcheck.columns.table import Field, Table
from synthcheck.dataset.database import MatchedColumn, StoredLink
from synthcheck.dataset.infer import infer_table
from synthcheck.dataset.names import named_fields
from synthcheck.engine import run
from synthcheck.errors import InputError
from synthcheck.metadata import ColumnSpec, Name, parse_metadata
from synthcheck.sources.opening import open_database, open_table
from synthcheck.summaries.base import gather
from synthcheck.summaries.counts.nulls import CountNulls, kind_of
from synthcheck.summaries.keys.links import Children
from synthcheck.summaries.numeric.extent import Extent
from synthcheck.summaries.pairs.pair import Variable, pair_of
from synthcheck.wording import listed, percent, quote, suggestion

__all__ = [
    "PlotConfig",
    "get_cardinality_plot",
    "get_column_line_plot",
    "get_column_pair_plot",
    "get_column_plot",
]

MOST_BARS = 500
HEAT_MAP_BINS = 20


def get_column_plot(
    real_data: Any, synthetic_data: Any, column_name: Name, plot_type: str | None = None
) -> Figure:
    """Plot a column as a `distplot` or as a `bar` chart. Either side may be None."""
    _check_type(plot_type, (None, "bar", "distplot"))
    sides, tables = _open(real_data, synthetic_data, open_table)

    async def draw() -> Figure:
        column = await _variable(tables, column_name)
        fields = column.real, column.synthetic
        extents = await gather(Extent(field, finite=True) for field in fields if column.continuous)
        varies = any(extent.width > 0 for extent in extents)
        if plot_type == "distplot" and not varies:
            raise InputError(
                f"A distplot needs numbers or dates that vary, unlike {quote(column_name)}. "
                "Use plot_type='bar'."
            )
        about = f"column {quote(column_name)}"
        if varies and plot_type != "bar":
            canvas = Canvas(sides, about, column_name, "Density")
            figure = canvas.curves(await detail.densities(column))
        else:
            if column.continuous:
                histogram, others = await continuous_chart(*fields, reveal=True)
                bars = histogram.bars + others
            else:
                bars = await category_bars(*fields, reveal=True, most=MOST_BARS)
            figure = Canvas(sides, about, column_name, "Frequency").bars(bars)
        return await _with_missing_note(figure, sides, column)

    return run(draw())


def get_column_pair_plot(
    real_data: Any, synthetic_data: Any, column_names: Sequence[Name], plot_type: str | None = None
) -> Figure:
    """Plot two columns as a `scatter`, `heatmap`, `box` or `violin`. Either side may be None."""
    _check_type(plot_type, (None, "scatter", "heatmap", "box", "violin"))
    if isinstance(column_names, str) or len(column_names) != 2:
        raise InputError("column_names must be a list of exactly two column names.")
    sides, tables = _open(real_data, synthetic_data, open_table)
    canvas = Canvas(sides, f"columns {listed(map(quote, column_names))}", *column_names)

    async def draw() -> Figure:
        first, second = await gather(_variable(tables, name) for name in column_names)
        axes = (await pair_of(first, second, HEAT_MAP_BINS)).materialised
        if axes is None:
            raise InputError("These columns have too many categories to plot as a pair.")
        kind = plot_type or ("heatmap", "box", "scatter")[first.continuous + second.continuous]
        if kind == "scatter":
            return canvas.scatter(await detail.points(first, second))
        if kind == "heatmap":
            grid = await pair_grid(axes, reveal=True, most=detail.MOST_GROUPS)
            return canvas.heat_maps(grid)
        flip = first.continuous and not second.continuous
        spreads = await (detail.spreads(second, first) if flip else detail.spreads(first, second))
        return canvas.spreads(spreads, kind, flip)

    return run(draw())


def get_cardinality_plot(
    real_data: Any,
    synthetic_data: Any,
    child_table_name: str,
    parent_table_name: str,
    child_foreign_key: Name | list[Name],
    parent_primary_key: Name | list[Name],
    plot_type: str = "bar",
) -> Figure:
    """Plot each parent's number of children, as a `bar` chart or a `distplot`."""
    _check_type(plot_type, ("bar", "distplot"))
    sides, databases = _open(real_data, synthetic_data, open_database)

    def key(tables: dict[str, Table], table: str, names: Name | list[Name]) -> tuple[Field, ...]:
        if table not in tables:
            raise InputError(f"There is no table {quote(table)}.{suggestion(table, tables)}")
        return tuple(
            _field(tables[table], n) for n in (names if isinstance(names, list) else [names])
        )

    stored = [
        StoredLink(
            key(tables, parent_table_name, parent_primary_key),
            key(tables, child_table_name, child_foreign_key),
        )
        for tables in databases
    ]

    async def draw() -> Figure:
        counts = await gather(map(Children, await gather(link.read() for link in stored)))
        about = f"the children in {quote(child_table_name)} of {quote(parent_table_name)}"
        canvas = Canvas(sides, about, "Children of a parent", "Share of parents")
        if plot_type == "bar":
            return canvas.bars(sizes_chart(counts[0], counts[1], reveal=True)[0].bars)
        sizes = [side.values.to_numpy() for side in counts]
        top = max(int(each.max(initial=1)) for each in sizes)
        at, step = np.linspace(0, top, detail.CURVE_POINTS, retstep=True)
        binned = (
            np.bincount((each / step).round().astype(int), side.counts, len(at))
            for each, side in zip(sizes, counts, strict=True)
        )
        return canvas.curves([(at, detail.smoothed(at, each)) for each in binned])

    return run(draw())


def get_column_line_plot(
    real_data: Any, synthetic_data: Any, column_name: Name, metadata: Any
) -> Figure:
    """Plot a column along the metadata's `sequence_index`, or else along the rows.

    The line is the mean at each index value. With a `sequence_key`, a band shows the range.
    """
    specs = [t for t in parse_metadata(metadata).tables.values() if column_name in t.columns]
    if not specs:
        raise InputError(f"The metadata describes no column {quote(column_name)}.")
    spec = specs[0]
    names = [column_name] + [spec.sequence_index] * (spec.sequence_index is not None)
    sides, tables = _open(real_data, synthetic_data, open_table)

    async def draw() -> Figure:
        value, *index = await gather(_variable(tables, name, spec.columns[name]) for name in names)
        for name, variable in zip(names, (value, *index), strict=True):
            if not variable.continuous:
                raise InputError(f"A line plot needs numbers or dates, unlike {quote(name)}.")
        canvas = Canvas(
            sides, f"column {quote(column_name)}", names[1] if index else "Row", names[0]
        )
        profiles = await detail.profiles(value, index[0] if index else None)
        figure = canvas.lines(profiles, band=bool(index) and spec.sequence_key is not None)
        return await _with_missing_note(figure, sides, value)

    return run(draw())


def _check_type(plot_type: str | None, choices: tuple[str | None, ...]) -> None:
    if plot_type not in choices:
        names = listed(quote(choice) for choice in choices if choice)
        raise InputError(f"There is no plot_type {quote(plot_type)}. This plot has {names}.")


def _open(real: Any, synthetic: Any, opener: Any) -> tuple[list[str], list[Any]]:
    """Name the sides that were given, and open both. A lone side stands in for the other."""
    opened = {
        side: opener(given, f"the {side.lower()} data")
        for side, given in zip(COLOURS, (real, synthetic), strict=True)
        if given is not None
    }
    if not opened:
        raise InputError("There is nothing to plot. Pass real data, synthetic data or both.")
    return list(opened), (list(opened.values()) * 2)[:2]


def _field(table: Table, name: Name) -> Field:
    fields = named_fields(table)
    if name not in fields:
        raise InputError(
            f"There is no column {quote(name)} in {table.label}.{suggestion(name, fields)}"
        )
    return fields[name]


async def _variable(tables: list[Table], name: Name, spec: ColumnSpec | None = None) -> Variable:
    """Read a column as its spec says, or else by its type. Text may spell numbers or dates."""
    real, synthetic = (_field(table, name) for table in tables)
    kind = await kind_of(real)
    if spec is None and kind == "text":
        spec = (await infer_table({"cells": real}, None)).columns["cells"]
    sdtype = {"number": "numerical", "datetime": "datetime"}.get(kind, "categorical")
    spec = spec if spec is not None and spec.statistical else ColumnSpec(sdtype)
    return await MatchedColumn("", name, spec, real, synthetic).variable()


async def _with_missing_note(figure: Figure, sides: list[str], column: Variable) -> Figure:
    null_counts = dict(
        zip(COLOURS, await gather(map(CountNulls, (column.real, column.synthetic))), strict=True)
    )
    if any(cells.missing for cells in null_counts.values()):
        shares = (
            f"{s} Data ({percent(null_counts[s].missing / max(null_counts[s].rows, 1))})"
            for s in sides
        )
        place = {"xref": "paper", "yref": "paper", "x": 1, "y": 1.05, "showarrow": False}
        figure.add_annotation(text=f"Missing Values: {', '.join(shares)}", **place)
    return figure
