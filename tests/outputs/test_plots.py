"""SDMetrics' plots and the reports' figures."""

import inspect

import numpy as np
import polars as pl
import pytest
from support import oracle
from tables import people

import synthcheck
from synthcheck import visualization as plots
from synthcheck.errors import VisualizationUnavailableError
from synthcheck.reports import DiagnosticReport, QualityReport

REAL, SYNTHETIC = people(300, 1), people(200, 2, drift=1)
SHOP = synthcheck.load_demo("multi_table")
LINK = "sessions", "users", "user_id", "user_id"


def kinds(figure):
    return [(trace.type, trace.name) for trace in figure.data]


@pytest.mark.parametrize("name", plots.__all__)
def test_the_arguments_are_those_of_sdmetrics(name):
    ours, theirs = (
        [(p.name, p.default) for p in inspect.signature(getattr(module, name)).parameters.values()]
        for module in (plots, oracle("visualization"))
    )
    assert ours == theirs


@pytest.mark.parametrize(
    ("columns", "plot_type", "kind"),
    [
        ("plan", None, "bar"),
        ("active", None, "bar"),
        ("income", None, "scatter"),
        ("joined", None, "scatter"),
        ("joined", "bar", "bar"),
        (["age", "joined"], None, "scatter"),
        (["plan", "age"], "scatter", "scatter"),
        (["plan", "city"], None, "heatmap"),
        (["joined", "income"], "heatmap", "heatmap"),
        (["city", "income"], None, "box"),
        (["joined", "plan"], "violin", "violin"),
        (["age", "income"], "box", "box"),
        (["plan", "city"], "box", "box"),
    ],
)
def test_each_side_that_is_given_has_its_trace(columns, plot_type, kind):
    plot = plots.get_column_plot if isinstance(columns, str) else plots.get_column_pair_plot
    figure = plot(REAL.to_pandas(), SYNTHETIC, columns, plot_type)
    assert kinds(figure) == [(kind, "Real"), (kind, "Synthetic")]
    assert all(len(trace.x) for trace in figure.data)
    assert figure.to_json()
    assert kinds(plot(None, SYNTHETIC, columns, plot_type)) == [(kind, "Synthetic")]
    assert len(plot(REAL, SYNTHETIC.clear(), columns, plot_type).data) == 2


def test_bars_give_shares_and_keep_rare_values_as_text():
    real = pl.DataFrame({"x": ["a", "a", "<b>rare", None]})
    figure = plots.get_column_plot(real, pl.DataFrame({"x": ["a", "z"]}), "x")
    assert figure.data[0].x == ("a", "&lt;b&gt;rare", "z", "missing")
    assert [trace.y for trace in figure.data] == [(0.5, 0.25, 0, 0.25), (0.5, 0, 0.5, 0)]
    assert "Real Data (25.0%)" in figure.layout.annotations[0].text


def test_a_distplot_is_the_gaussian_density():
    from scipy.stats import gaussian_kde

    curve = plots.get_column_plot(REAL, SYNTHETIC, "noise").data[0]
    assert curve.y == pytest.approx(gaussian_kde(REAL["noise"].to_numpy())(curve.x), abs=0.002)


def test_a_small_scatter_has_every_point():
    trace = plots.get_column_pair_plot(REAL, SYNTHETIC, ["age", "noise"]).data[0]
    assert set(zip(trace.x, trace.y, strict=True)) == set(REAL.select("age", "noise").rows())


def test_large_tables_give_small_figures_of_every_row():
    large = people(40_000, 1)
    scatter = plots.get_column_pair_plot(large, None, ["age", "noise"]).data[0]
    assert (scatter.customdata.sum(), len(scatter.x) < 10_000) == (40_000, True)
    box = plots.get_column_pair_plot(large, None, ["plan", "income"]).data[0]
    drawn = np.array(box.y)[np.array(box.x) == "pro"]
    wanted = large.filter(plan="pro")["income"].drop_nulls()
    assert len(drawn) < 500
    assert np.percentile(drawn, [25, 50, 75]) == pytest.approx(
        np.percentile(wanted, [25, 50, 75]), rel=0.02
    )


def test_cardinality_counts_parents_without_children():
    real = {
        "users": pl.DataFrame({"user_id": [1, 2, 3, 4]}),
        "sessions": pl.DataFrame({"user_id": [1, 1, 2]}),
    }
    (trace,) = plots.get_cardinality_plot(real, None, *LINK).data
    assert dict(zip(trace.x, trace.y, strict=True)) == {"0": 0.5, "1": 0.25, "2": 0.25}
    figure = plots.get_cardinality_plot(*SHOP[:2], *LINK, plot_type="distplot")
    assert kinds(figure) == [("scatter", "Real"), ("scatter", "Synthetic")]


def test_a_line_gives_the_mean_and_range_at_each_index_value():
    real, synthetic, metadata = synthcheck.load_demo("timeseries")
    sides = real["readings"], synthetic["readings"]
    traces = {t.name: t for t in plots.get_column_line_plot(*sides, "humidity", metadata).data}
    by_date = sides[0].groupby("date")["humidity"]
    for name, wanted in {
        "Real": by_date.mean(),
        "Real-Min": by_date.min(),
        "Real-Max": by_date.max(),
    }.items():
        assert traces[name].y == pytest.approx(wanted.to_numpy())
    plain = {"columns": {"humidity": {"sdtype": "numerical"}}}
    line = plots.get_column_line_plot(*sides, "humidity", plain).data[1]
    assert list(line.y) == list(sides[1]["humidity"])


@pytest.mark.parametrize(
    ("plot", "arguments", "said"),
    [
        (plots.get_column_plot, (None, None, "age"), "nothing to plot"),
        (plots.get_column_plot, (REAL, SYNTHETIC, "ages"), "Did you mean 'age'"),
        (plots.get_column_plot, (REAL, SYNTHETIC, "age", "pie"), "no plot_type"),
        (plots.get_column_plot, (REAL.head(1), None, "age", "distplot"), "that vary"),
        (plots.get_column_pair_plot, (REAL, SYNTHETIC, ["age"]), "exactly two"),
        (plots.get_cardinality_plot, (*SHOP[:2], "session", *LINK[1:]), "Did you mean"),
        (
            plots.get_column_line_plot,
            (REAL, REAL, "plan", {"columns": {"plan": {"sdtype": "categorical"}}}),
            "numbers or dates",
        ),
    ],
)
def test_mistakes_are_explained(plot, arguments, said):
    with pytest.raises(ValueError, match=said):
        plot(*arguments)


@pytest.mark.parametrize("kind", [DiagnosticReport, QualityReport])
def test_every_property_has_its_figure_also_once_loaded(kind, tmp_path):
    report = kind()
    report.generate(*SHOP, verbose=False)
    report.save(tmp_path / "report.json")
    for name in set(report.get_properties()["Property"]) - {"Constraint Validity"}:
        table = None if name == "Data Structure" else "sessions"
        figure = kind.load(tmp_path / "report.json").get_visualization(name, table)
        assert figure.to_json() == report.get_visualization(name, table).to_json()
        scores = report.get_details(name, table)["Score"].dropna()
        if name == "Column Pair Trends":
            assert figure.data[0].z == ([1, scores.item()], [scores.item(), 1])
        else:
            assert sorted(y for trace in figure.data for y in trace.y) == sorted(scores)


def test_a_figure_needs_a_table_only_where_there_are_several():
    report = DiagnosticReport()
    report.generate(*SHOP, verbose=False)
    with pytest.raises(ValueError, match="table_name"):
        report.get_visualization("Data Validity")
    with pytest.raises(VisualizationUnavailableError):
        report.get_visualization("Data Structure", "users")
    report.generate(REAL, SYNTHETIC, verbose=False)
    assert report.get_visualization("Data Validity").data


@pytest.mark.parametrize("end", ["2262-04-11", "1677-09-23"])
def test_the_histogram_of_dates_at_an_end_of_nanoseconds(end):
    days = np.datetime64("2020-01-01") + np.arange(1000).astype("m8[D]")
    days[:300] = np.datetime64(end)
    table = pl.DataFrame({"day": days.astype("M8[ns]")})
    (chart,) = synthcheck.evaluate(table, table, only="quality").charts.distributions
    assert sorted(bar.real for bar in chart.histogram.bars if bar.real) == [0.3, 0.7]
