"""Metadata, date formats and names that SDV's users bring along."""

import datetime as dt

import polars as pl
import pytest
from support import oracle
from tables import DATABASE, database

from synthcheck import multi_table, visualization
from synthcheck.columns import dates
from synthcheck.errors import MetadataError
from synthcheck.single_column import DatetimeFormatAdherence


@pytest.mark.parametrize("kind", ["Shape", "Statistic"])
@pytest.mark.parametrize("table", [{}, {"columns": {}}, {"columns": {"id": {}, "age": {}}}])
def test_cardinality_needs_only_the_relationships(kind, table):
    compute = getattr(multi_table, f"Cardinality{kind}Similarity").compute
    sides = database(100, 1), database(100, 2, drift=0.5)
    sparse = DATABASE | {"tables": {"people": table | {"primary_key": "id"}, "orders": table}}
    assert compute(*sides, sparse) == compute(*sides, DATABASE)


def test_malformed_metadata_raises_the_public_error():
    with pytest.raises(MetadataError) as raised:
        multi_table.KSComplement.compute(database(9, 1), database(9, 2), {"tables": {"a": {}}})
    assert raised.type is MetadataError


@pytest.mark.parametrize(
    ("ending", "written", "hour", "microsecond"),
    [
        ("%z", "+01", 2, 0),
        (" %Z", " EST", 8, 0),
        (" %Z", " Europe/Paris", 2, 0),
        (",%f", ",123456789", 3, 123456),
        (".%f%z", ".123456789+01", 2, 123456),
    ],
)
def test_zones_and_fractions_are_read_as_pandas_reads_them(ending, written, hour, microsecond):
    format_, text = f"%Y-%m-%d %H:%M:%S{ending}", f"2024-01-02 03:04:05{written}"
    read = dates.declared(format_).parse(pl.Series([text, None, "now", text + "?"]))
    assert read.to_list() == [dt.datetime(2024, 1, 2, hour, 4, 5, microsecond), None, None, None]
    assert DatetimeFormatAdherence.compute([text], [text, "soon"], format_) == 0.5


@pytest.mark.parametrize("odd", ["2024-11-03 01:30 est", "9999-12-31 23:59 America/New_York"])
def test_an_odd_zone_or_year_spoils_no_other_cell(odd):
    cells = pl.Series([odd, "2024-03-31 04:00 Europe/Paris"])
    assert dates.declared("%Y-%m-%d %H:%M %Z").parse(cells)[1] == dt.datetime(2024, 3, 31, 2)


def test_a_bug_in_parsing_dates_gives_no_score(monkeypatch):
    def broken(*_, **__):
        raise TypeError("a bug")

    monkeypatch.setattr("pandas.to_datetime", broken)
    cells = ["2024-03-31 04:00 Europe/Paris"]
    with pytest.raises(TypeError, match="a bug"):
        DatetimeFormatAdherence.compute(cells, cells, "%Y-%m-%d %H:%M %Z")


def test_an_hour_that_a_zone_skips_spoils_no_other_cell():
    cells = pl.Series(["2024-03-31 02:30 Europe/Paris", "2024-03-31 04:00 Europe/Paris"])
    assert dates.declared("%Y-%m-%d %H:%M %Z").parse(cells)[1] == dt.datetime(2024, 3, 31, 2)


def test_plot_config_agrees():
    def constants(config):
        return {name: value for name, value in vars(config).items() if name.isupper()}

    assert constants(visualization.PlotConfig) == constants(oracle("visualization").PlotConfig)
