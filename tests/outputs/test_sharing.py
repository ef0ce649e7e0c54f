"""No output holds a rare real value, and users' text stays text in each of them."""

import datetime as dt
import json
import re
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import command
from tables import people

import synthcheck
from synthcheck.reports import DiagnosticReport, QualityReport

PLANTED = {
    "city": "Zyxwville",
    "code": 86421,
    "age": 97531,
    "income": 7654321.25,
    "noise": -43219.875,
    "joined": dt.datetime(1931, 7, 19, 3, 47, 11),
    "id": 55443322,
}
TRACES = re.compile(r"zyxw|86,?421|97,?53\d|7,?654,?3|43,?219|1931|55,?443,?322", re.IGNORECASE)
OUTPUTS = ["--json", "out.json", "--html", "out.html", "--junit", "out.xml"]


def planted(table, rows, **changes):
    first = pl.int_range(pl.len()) < rows
    values = PLANTED | changes
    return table.with_columns(
        pl.when(first).then(pl.lit(value)).otherwise(name).alias(name)
        for name, value in values.items()
    )


def everything_shown(folder, *options):
    run = command("evaluate", "real.csv", "copied.csv", "garbled.csv", *OUTPUTS, *options)
    assert "not in the real column" in run.out + (folder / "out.json").read_text()
    texts = [run.out, run.err, *((folder / name).read_text() for name in OUTPUTS[1::2])]
    for result in synthcheck.load("out.json"):
        texts += [repr(result), repr(result.checks), result._repr_html_()]
    # Scores have so many digits that they would hold any short number by chance.
    return re.sub(r"\b[01]\.\d+", "", "\n".join(texts))


@pytest.mark.parametrize("rows", [12, 400])
def test_rare_values_planted_on_both_sides_are_in_no_output(rows, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    planted(people(rows, 1), 4).write_csv("real.csv")
    planted(people(400, 2, drift=1), 150).write_csv("copied.csv")
    changes = {"city": "zyxwvile ", "plan": "Zyxwville", "age": 97532}
    planted(people(400, 3), 150, **changes).write_csv("garbled.csv")
    shown = everything_shown(tmp_path) + command("metadata", "real.csv").out
    for report in (DiagnosticReport(), QualityReport()):
        report.generate("real.csv", "copied.csv", verbose=False)
        report.save("report.json")
        shown += re.sub(r"\b0\.\d+", "", (tmp_path / "report.json").read_text())
    assert not TRACES.findall(shown)
    revealed = everything_shown(tmp_path, "--reveal")
    assert TRACES.findall(revealed)
    assert "owner only" in revealed


def chart_of(real, synthetic, sdtype, **options):
    tables = (pl.DataFrame({"x": side}) for side in (real, synthetic))
    result = synthcheck.evaluate(
        *tables, {"columns": {"x": {"sdtype": sdtype}}}, only="quality", **options
    )
    return result.charts.distributions[0]


def test_categories_are_named_pooled_or_marked_as_invented():
    real = ["common"] * 12 + ["fifth"] * 5 + ["seldom"] * 2 + [None]
    synthetic = ["common"] * 4 + ["seldom"] * 3 + ["Common", "Common", "seldon"]
    bars = chart_of(real, synthetic, "categorical").bars
    assert [(bar.label, bar.real, bar.synthetic, bar.kind) for bar in bars] == [
        ("common", 0.6, 0.4, "value"),
        ("fifth", 0.25, 0, "value"),
        ("1 other category", 0.1, 0.3, "pooled"),
        ("Common", 0, 0.2, "invented"),
        ("1 other category", 0, 0.1, "invented"),
        ("missing", 0.05, 0, "missing"),
    ]


def test_a_histogram_counts_every_row_between_round_numbers():
    random = np.random.default_rng(0)
    real, synthetic = random.uniform(13.7, 88.1, 4000), random.uniform(5, 80, 2000)
    chart = chart_of(real, synthetic, "numerical")
    edges = np.arange(10, 95, 5)
    assert chart.histogram.ticks == [str(edge) for edge in edges[:-1]]
    inside = synthetic[synthetic >= real.min()]
    assert [bar.real * 4000 for bar in chart.histogram.bars] == pytest.approx(
        np.histogram(real, edges)[0]
    )
    assert [bar.synthetic * 2000 for bar in chart.histogram.bars] == pytest.approx(
        np.histogram(inside, edges)[0]
    )
    assert [(bar.label, bar.synthetic) for bar in chart.bars] == [
        ("below the real range", (2000 - len(inside)) / 2000)
    ]


def test_a_rare_whole_number_cannot_be_told_from_an_absent_one():
    def drawn(*rare):
        column = [*[1, 2, 4, 8, 9] * 100, *rare]
        return [
            (bar.label, bar.real > 0, bar.synthetic > 0)
            for bar in chart_of(column, column, "numerical").histogram.bars
        ]

    assert drawn(3, 5) == drawn(7)
    assert ("4", True, True) in drawn(7)


@given(
    st.lists(st.floats(-1e300, 1e300) | st.just(-np.inf), min_size=1, max_size=8),
    st.integers(1, 12),
    st.booleans(),
)
def test_any_numbers_give_a_chart_that_does_not_depend_on_rare_extremes(values, repeats, reveal):
    column = values * repeats * 4
    chart = chart_of(column, column, "numerical", reveal=reveal)
    bars = chart.histogram.bars + chart.bars
    assert all(bar.real == bar.synthetic for bar in bars)
    assert 0.5 < sum(bar.real for bar in bars) < 1.001
    ticks = (
        chart_of([*column, far], column, "numerical").histogram.ticks for far in (2e300, 9e300)
    )
    assert next(ticks) == next(ticks)


@pytest.mark.parametrize(
    ("step", "unit", "tick"),
    [
        ("1s", "ms", "2021-03-04 05:07:00"),
        ("1h", "ns", "2021-03-05"),
        ("1d", "us", "2021-04"),
        ("1y", "us", "2030"),
    ],
)
def test_dates_are_cut_on_the_calendar(step, unit, tick):
    start = pl.select(pl.datetime(2021, 3, 4, 5, 6, 7, time_unit=unit)).to_series()
    moments = pl.concat(start.dt.offset_by(f"{n}{step[1:]}") for n in range(400))
    assert tick in chart_of(moments, moments, "datetime").histogram.ticks


def test_escape_codes_and_markup_stay_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    odd = "\x1b[2J\x9b\u202e<b>]]>[bold]"
    pl.DataFrame({odd: [f"{odd}.", "a"] * 20}).write_csv(f"{odd}.csv")
    pl.DataFrame({odd: [f"{odd}.", f"new{odd * 2}"] * 20}).write_csv(f"s{odd}.csv")
    run = command("evaluate", f"{odd}.csv", f"s{odd}.csv", *OUTPUTS)
    error = command("evaluate", f"{odd}.csv", f"absent{odd}.csv").err
    saved = [(tmp_path / name).read_text() for name in OUTPUTS[1::2]]
    for text in (run.out, error, *saved):
        assert not set(text) & set("\x1b\x9b\u202e")
    assert r"\x1b[2J\x9b\u202e<b>]]>[bold]" in run.out
    assert odd in json.loads(saved[0])["tables"]
    assert "<b>]]>" in ElementTree.fromstring(saved[2]).find(".//failure").text


def everything_said(result):
    return json.dumps(result.to_dict(), ensure_ascii=False)


@pytest.mark.parametrize(("rare", "others"), [("Zyxw", ["flu", "cold"]), ("97531", ["A1", "B2"])])
def test_a_parent_with_many_children_is_still_one_row(rare, others):
    users = pl.DataFrame({"user_id": range(201), "trait": [rare, *others * 100]})
    owners = np.r_[[0] * 40, np.arange(1000) % 200 + 1]
    wards = np.where(owners, np.where(owners % 2, "general", "surgery"), "neuro")
    visits = pl.DataFrame({"user_id": owners, "ward": wards})
    real = {"users": users, "visits": visits}
    synthetic = real | {"visits": visits.with_columns(pl.col("ward").shuffle(0))}
    hidden, shown = (
        synthcheck.evaluate(real, synthetic, only="quality", reveal=reveal)
        for reveal in (False, True)
    )
    assert hidden.charts.grids
    assert TRACES.search(everything_said(shown))
    assert not TRACES.search(everything_said(hidden))


@pytest.mark.parametrize("place", ["table", "other table", "holdout"])
@pytest.mark.parametrize(
    ("cell", "misplaced"),
    [
        ("Zed Smithers", "ZED SMITHERS"),
        ("Zed Smithers", "Zed Smithers."),
        ("Zed Smithers", "Zed_Smithers"),
        ("Éloïse", "ELOISE"),
        ("Ann", "Ann"),
        (7654321.0, "7,654,321"),
        (dt.datetime(1931, 7, 19), "1931-07-19"),
        (dt.datetime(1931, 7, 19, 3, 47), "19 Jul 1931"),
    ],
)
def test_a_rare_value_in_the_wrong_column(cell, misplaced, place):
    plain = pl.DataFrame({"colour": ["red"] * 20, "own": pl.Series([cell]).clear(20), "n": 13})
    holder = plain.with_columns(own=pl.Series([cell] + [None] * 19), n=pl.int_range(20))
    real = {"a": holder if place == "table" else plain}
    real |= {"b": holder} if place == "other table" else {}
    colours = pl.Series([misplaced, "purple", "13"] + ["red"] * 17)
    synthetic = real | {"a": real["a"].with_columns(colour=colours)}
    holdout = {"a": holder} if place == "holdout" else None
    result = synthcheck.evaluate(real, synthetic, holdout=holdout, only="validity")
    said = everything_said(result)
    assert "'purple'" in said
    assert "'13'" in said
    assert misplaced not in said
