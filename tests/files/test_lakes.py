"""A Delta table is read at its current version, and other table formats are refused by name."""

import json
import sys

import polars as pl
import pytest
from files.saving import is_perfect, judged, opened, people, rows_of, save, written

from synthcheck.errors import InputError

deltalake = pytest.importorskip("deltalake", reason="needs the extra sql")


def with_history(path, **options):
    """Save `people()` as what is left after an overwrite, an append and a delete."""
    people(20).with_columns(age=pl.col("age") + 500).write_delta(path, delta_write_options=options)
    people(70)[:30].write_delta(path, mode="overwrite")
    people(70)[30:].write_delta(path, mode="append")
    deltalake.DeltaTable(path).delete("id > 60")
    return path


@pytest.mark.parametrize("partitions", [None, ["plan", "active"]])
def test_current_version(tmp_path, partitions):
    path = with_history(tmp_path / "t", partition_by=partitions)
    result = judged(people(), path, memory="20KB" if partitions else None)
    assert is_perfect(result)
    assert [table.synthetic_rows for table in result.tables.values()] == [60]


def test_in_a_database_folder(tmp_path):
    with_history(tmp_path / "people")
    save(people(5), tmp_path / "others.csv")
    assert {n: t.height for n, t in opened(tmp_path)[0].items()} == {"others": 5, "people": 60}


@pytest.mark.parametrize("name", ["t [1]", "é 表", "k=1"])
def test_unusual_folder_names(tmp_path, name):
    people().write_delta(tmp_path / "t")
    assert len(rows_of((tmp_path / "t").rename(tmp_path / name))) == 60


@pytest.mark.parametrize("part", ["t/**/*.parquet", "t/active=true", "t/active=true/*", "*/*/*"])
def test_its_files_are_never_stacked(tmp_path, part):
    with_history(tmp_path / "t", partition_by=["active"])
    with pytest.raises(InputError, match="t is a Delta table, whose files also hold deleted rows"):
        opened(tmp_path / part)


def test_a_feature_that_the_reader_lacks_is_named(tmp_path):
    people().write_delta(tmp_path)
    protocol = {"protocol": {"minReaderVersion": 2, "minWriterVersion": 5}}
    written(tmp_path / "_delta_log" / f"{1:020}.json", json.dumps(protocol))
    with pytest.raises(InputError, match=r"a feature that Polars lacks \(column mapping\)"):
        opened(tmp_path)


def test_a_broken_log(tmp_path):
    people().write_delta(tmp_path)
    written(tmp_path / "_delta_log" / f"{0:020}.json", "{")
    with pytest.raises(InputError, match="_delta_log is empty, incomplete or corrupt"):
        opened(tmp_path)


def test_without_the_extra(tmp_path, monkeypatch):
    people().write_delta(tmp_path)
    monkeypatch.setitem(sys.modules, "deltalake.exceptions", None)
    with pytest.raises(InputError, match=r"synthcheck\[sql\]"):
        opened(tmp_path)


@pytest.mark.parametrize(
    ("name", "sign", "data"),
    [
        ("Iceberg", "metadata/00001-3f2b8c1e-9a4d-4e7b-8c21-5d6f7a8b9c0d.metadata.json", "data"),
        ("Iceberg", "metadata/v2.metadata.json", "data/k=1"),
        ("Hudi", ".hoodie/hoodie.properties", "k=1"),
        ("Paimon", "schema/schema-0", "bucket-0"),
    ],
)
def test_other_formats_are_refused_by_name(tmp_path, name, sign, data):
    table = tmp_path / "t"
    for file in (table / sign, table / data / "00000-0.parquet"):
        file.parent.mkdir(parents=True)
        save(people(), tmp_path / "f.parquet").rename(file)
    for given in (
        table,
        tmp_path,
        table / "**" / "*.parquet",
        table / data.replace("bucket-0", "*"),
    ):
        with pytest.raises(InputError, match=f"t is a table in the {name} format"):
            opened(given)


def test_a_folder_of_our_own_metadata_is_no_sign_of_iceberg(tmp_path):
    (tmp_path / "metadata").mkdir()
    written(tmp_path / "metadata" / "people.metadata.json", "{}")
    save(people(), tmp_path / "people.csv")
    assert list(opened(tmp_path)[0]) == ["people"]
