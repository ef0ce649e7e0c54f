"""Chart data as Plotly figures. Each takes the real side, then the synthetic one."""

import html
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from synthcheck.charts.style import PlotConfig
from synthcheck.columns.column import Array
from synthcheck.results.charts import Bar, Grid
from synthcheck.wording import printable

Figure = Any

COLOURS = {"Real": PlotConfig.DATACEBO_DARK, "Synthetic": PlotConfig.DATACEBO_GREEN}
FILLS = {
    "Real": PlotConfig.DATACEBO_DARK_TRANSPARENT,
    "Synthetic": PlotConfig.DATACEBO_GREEN_TRANSPARENT,
}
DASHES = {"Real": "solid", "Synthetic": "dash"}


def as_text(value: object) -> str:
    """Write users' text for Plotly, which would take tags in it as markup."""
    return html.escape(printable(str(value)), quote=False)


def _labels(values: Any) -> Any:
    return [as_text(v) for v in values] if len(values) and isinstance(values[0], str) else values


def _distinct(labels: Sequence[str]) -> list[str]:
    """Keep apart labels that read the same, which Plotly would draw as one."""
    return [as_text(label) + " " * labels[:at].count(label) for at, label in enumerate(labels)]


class Canvas:
    """Draws the sides that were given, under one title and two axis names."""

    def __init__(self, sides: Sequence[str], about: str, x: object, y: object) -> None:
        self._sides = sides
        title = f"{' vs. '.join(sides)} Data for {as_text(about)}"
        self._layout = {"title": title, "xaxis_title": as_text(x), "yaxis_title": as_text(y)}

    def _each[T](self, both: Sequence[T]) -> Iterator[tuple[str, T]]:
        return (pair for pair in zip(COLOURS, both, strict=True) if pair[0] in self._sides)

    def _figure(self, traces: list[Any], **layout: Any) -> Figure:
        figure = go.Figure(traces)
        return figure.update_layout(
            template="plotly_white", showlegend=True, **self._layout, **layout
        )

    def bars(self, bars: Sequence[Bar]) -> Figure:
        """Draw shares side by side. Groups that the real data lacks are hatched."""
        labels = _distinct([bar.label for bar in bars])
        hatching = ["/" if bar.kind == "invented" else "" for bar in bars]
        traces = [
            go.Bar(
                x=labels, y=y, name=side, marker_color=COLOURS[side], marker_pattern_shape=hatching
            )
            for side, y in self._each([[b.real for b in bars], [b.synthetic for b in bars]])
        ]
        return self._figure(traces, barmode="group", xaxis_type="category")

    def curves(self, curves: Sequence[tuple[Array, Array]]) -> Figure:
        """Draw filled density curves."""
        traces = [
            _line(side, x, y, fill="tozeroy", fillcolor=FILLS[side])
            for side, (x, y) in self._each(curves)
        ]
        return self._figure(traces, yaxis_showticklabels=False)

    def scatter(self, points: Sequence[tuple[Array, Array, Array]]) -> Figure:
        """Draw points, the more solid the more rows they stand for."""
        traces = []
        for side, (x, y, rows) in self._each(points):
            weight = np.log1p(rows) / np.log1p(rows.max(initial=1))
            symbol = "circle" if side == "Real" else "diamond"
            marker = {"color": COLOURS[side], "opacity": 0.1 + 0.6 * weight, "symbol": symbol}
            trace = go.Scattergl if len(rows) > 2000 else go.Scatter
            traces.append(
                trace(
                    x=_labels(x),
                    y=_labels(y),
                    name=side,
                    mode="markers",
                    marker=marker,
                    customdata=rows,
                    hovertemplate="%{x}, %{y}: %{customdata:,} rows",
                )
            )
        return self._figure(traces)

    def spreads(
        self, spreads: Sequence[tuple[list[Any], list[Any]]], kind: str, flip: bool
    ) -> Figure:
        """Draw a `box` or a `violin` for each group, lying down if `flip`."""
        traces = []
        for side, (groups, values) in self._each(spreads):
            x, y = (_labels(each) for each in ((values, groups) if flip else (groups, values)))
            trace = go.Box if kind == "box" else go.Violin
            orientation = "h" if flip else "v"
            traces.append(
                trace(x=x, y=y, name=side, marker_color=COLOURS[side], orientation=orientation)
            )
        return self._figure(traces, boxmode="group", violinmode="group")

    def heat_maps(self, grid: Grid) -> Figure:
        """Draw a panel of shares for each side, with the grid's rows across."""
        figure = make_subplots(1, len(self._sides), shared_yaxes=True, subplot_titles=self._sides)
        x, y = _distinct(grid.rows), _distinct(grid.columns)
        for panel, (side, shares) in enumerate(self._each([grid.real, grid.synthetic]), 1):
            trace = go.Heatmap(x=x, y=y, z=np.transpose(shares), name=side, coloraxis="coloraxis")
            figure.add_trace(trace, 1, panel)
        figure.update_xaxes(type="category", title=self._layout["xaxis_title"])
        figure.update_yaxes(type="category")
        return figure.update_layout(coloraxis_colorscale="Blues", **self._layout)

    def lines(self, profiles: Sequence[list[Array]], band: bool) -> Figure:
        """Draw mean lines, with a `band` from the least value to the greatest."""
        sides = list(self._each(profiles))
        traces = [_line(side, x, mean) for side, (x, mean, _, _) in sides]
        for side, (x, _, low, high) in sides if band else []:
            edge = {"mode": "lines", "line_width": 0, "showlegend": False, "legendgroup": side}
            traces.append(go.Scatter(x=x, y=low, name=f"{side}-Min", **edge))
            filled = {"fill": "tonexty", "fillcolor": FILLS[side]}
            traces.append(go.Scatter(x=x, y=high, name=f"{side}-Max", **edge, **filled))
        return self._figure(traces)


def _line(side: str, x: Array, y: Array, **more: Any) -> Any:
    line = {"color": COLOURS[side], "dash": DASHES[side]}
    return go.Scatter(x=x, y=y, name=side, mode="lines", line=line, legendgroup=side, **more)
