"""The figure of a property, drawn from its details alone."""

import math
from collections import defaultdict
from typing import Any

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from synthcheck.charts.figures import COLOURS, Figure, as_text
from synthcheck.checks.base import Group
from synthcheck.checks.score import mean
from synthcheck.reports.details import Row
from synthcheck.wording import percent

BAR_STYLES = [
    (COLOURS["Real"], ""),
    (COLOURS["Synthetic"], "/"),
    ("#0072B2", "x"),
    ("#E69F00", "."),
    ("#999999", "\\"),
]
CORRELATIONS = ("Real Correlation", "Synthetic Correlation")


def property_figure(name: str, rows: list[Row]) -> Figure:
    """Draw heat maps for the pairs of a table's columns, and bars for any other property."""
    score = mean(row["Score"] for row in rows if row["Score"] is not None)
    average = "nothing to score" if math.isnan(score) else f"average score {percent(score)}"
    figure = _heat_maps(rows) if name == Group.COLUMN_PAIR_TRENDS else _bars(rows)
    return figure.update_layout(title=f"{name} ({average})", template="plotly_white")


def _label(row: Row) -> str:
    if "Column 1" in row:
        parent, child = row["Parent Table"], row["Child Table"]
        return f"{parent}.{row['Column 1']}, {child}.{row['Column 2']} ({row['Foreign Key']})"
    if "Child Table" in row:
        return f"{row['Child Table']} ({row['Foreign Key']}) \u2192 {row['Parent Table']}"
    return str(row.get("Column", row["Table"]))


def _bars(rows: list[Row]) -> Figure:
    by_metric = defaultdict(list)
    for row in rows:
        if row["Score"] is not None and not math.isnan(row["Score"]):
            by_metric[row["Metric"]].append(row)
    figure = go.Figure()
    for number, (metric, some) in enumerate(by_metric.items()):
        colour, pattern = BAR_STYLES[number % len(BAR_STYLES)]
        figure.add_bar(
            x=[as_text(_label(row)) for row in some],
            y=[row["Score"] for row in some],
            name=as_text(metric),
            marker={"color": colour, "pattern_shape": pattern},
        )
    labels = [label for trace in figure.data for label in trace.x]
    return figure.update_layout(
        barmode="group" if len(set(labels)) < len(labels) else "overlay",
        showlegend=True,
        xaxis_type="category",
        yaxis={"range": [0, 1], "title": "Score"},
    )


def _matrix(rows: list[Row], heading: str, axis: str) -> Any:
    cells: dict[tuple[str, str], float | None] = {}
    for row in rows:
        first, second = as_text(row["Column 1"]), as_text(row["Column 2"])
        cells[first, second] = cells[second, first] = row.get(heading)
    names = list(dict.fromkeys(name for name, _ in cells))
    z = [[cells.get((x, y), 1.0 if x == y else None) for x in names] for y in names]
    return go.Heatmap(x=names, y=names, z=z, name=heading, coloraxis=axis, hoverongaps=False)


def _heat_maps(rows: list[Row]) -> Figure:
    specs = [[{"colspan": 2}, None], [{}, {}]]
    titles = ("Real vs. Synthetic Similarity", *CORRELATIONS)
    figure = make_subplots(2, 2, specs=specs, subplot_titles=titles, horizontal_spacing=0.2)
    figure.add_trace(_matrix(rows, "Score", "coloraxis"), 1, 1)
    numeric = [row for row in rows if CORRELATIONS[0] in row]
    for panel, heading in enumerate(CORRELATIONS, 1):
        figure.add_trace(_matrix(numeric, heading, "coloraxis2"), 2, panel)
    figure.update_xaxes(type="category").update_yaxes(type="category", autorange="reversed")
    return figure.update_layout(
        height=900,
        coloraxis={
            "colorscale": "Viridis",
            "cmin": 0,
            "cmax": 1,
            "colorbar": {"len": 0.4, "y": 0.8},
        },
        coloraxis2={
            "colorscale": "RdBu",
            "cmin": -1,
            "cmax": 1,
            "colorbar": {"len": 0.4, "y": 0.2},
        },
    )
