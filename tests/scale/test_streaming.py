"""Data that is streamed gives exactly what it gives in memory, and leaves nothing behind."""

import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from support import check_of, process
from tables import DATABASE, assert_same_result, database, people, with_faults

import synthcheck
from synthcheck.column_pairs import ContingencySimilarity
from synthcheck.engine import limits
from synthcheck.errors import InputError
from synthcheck.single_column import CategoryAdherence, KSComplement, StatisticSimilarity


def save(tables, folder, suffix):
    folder.mkdir()
    for name, table in tables.items():
        getattr(table, f"write_{suffix}")(folder / f"{name}.{suffix}")
    return folder


@pytest.mark.parametrize(("suffix", "metadata"), [("parquet", DATABASE), ("csv", None)])
def test_a_streamed_database_gives_the_same_result(suffix, metadata, tmp_path):
    real, synthetic = database(900, 1), database(800, 2, drift=1)
    synthetic["people"] = with_faults(synthetic["people"])
    folders = save(real, tmp_path / "real", suffix), save(synthetic, tmp_path / "synthetic", suffix)
    wanted = synthcheck.evaluate(*folders, metadata)
    assert len(wanted.findings) > 10
    assert_same_result(synthcheck.evaluate(*folders, metadata, memory="300KB"), wanted)


def test_children_stream_past_parents_in_memory():
    real, synthetic = database(500, 1), database(500, 2, drift=1)
    lazy = ({**side, "orders": side["orders"].lazy()} for side in (real, synthetic))
    found = synthcheck.evaluate(*lazy, DATABASE, memory="200KB")
    assert_same_result(found, synthcheck.evaluate(real, synthetic, DATABASE))


def test_globs_and_partitioned_folders_are_one_table(tmp_path):
    real, synthetic = people(600, 1), people(600, 2, drift=1)
    real.write_parquet(tmp_path / "real", partition_by=["code"])
    for number, part in enumerate(synthetic.iter_slices(250)):
        part.write_parquet(tmp_path / f"synthetic-{number}.parquet")
    wanted = synthcheck.evaluate(real, synthetic).scores
    for memory in (None, "200KB"):
        found = synthcheck.evaluate(tmp_path / "real", tmp_path / "synthetic-*", memory=memory)
        assert found.scores == pytest.approx(wanted, abs=1e-9)


@pytest.mark.parametrize("memory", [None, "40MB"])
def test_parquet_dictionaries_give_the_text_that_they_stand_for(memory, tmp_path):
    sides = people(130_000, 1, cities=700), with_faults(people(110_000, 2, drift=0.2, cities=800))
    sides = [side.select("plan", "city", "age", pl.col("id").cast(pl.String)) for side in sides]
    sides[0].write_parquet(tmp_path / "real.parquet", row_group_size=17_000)
    (tmp_path / "synthetic").mkdir()
    for number, part in enumerate(sides[1].iter_slices(45_000)):
        part.write_parquet(tmp_path / "synthetic" / f"part-{number}.parquet", use_pyarrow=True)
    options = {"only": "validity,quality", "memory": memory}
    found = synthcheck.evaluate(tmp_path / "real.parquet", tmp_path / "synthetic", **options)
    assert_same_result(found, synthcheck.evaluate(*sides, **options))


def test_a_file_that_turns_irregular_late_is_still_read(tmp_path):
    (tmp_path / "data.csv").write_text(
        "size,kind\n" + "1,plain text\n" * 120_000 + '2,5" nail\n3,x\n'
    )
    for memory in (None, "5MB"):
        result = synthcheck.evaluate(*[tmp_path / "data.csv"] * 2, only="validity", memory=memory)
        assert (result.scores["validity"], result.tables["data"].real_rows) == (1, 120_002)


def test_a_url_goes_to_polars_and_errors_omit_its_query(tmp_path):
    real, synthetic = people(300, 1), people(300, 2, drift=1)
    synthetic.write_parquet(path := tmp_path / "synthetic.parquet")
    found = synthcheck.evaluate(real, path.as_uri(), memory="100KB")
    assert found.scores == pytest.approx(synthcheck.evaluate(real, synthetic).scores)
    with pytest.raises(InputError, match=r"absent\.parquet") as caught:
        synthcheck.evaluate(real, (tmp_path / "absent.parquet").as_uri() + "?token=secret")
    assert "secret" not in str(caught.value)


def test_a_lazy_frame_is_not_computed_for_each_pass():
    seen = []

    def note(frame):
        seen.append(frame.height)
        return frame

    lazy = people(3000, 2).lazy().map_batches(note, streamable=True, slice_pushdown=True)
    synthcheck.evaluate(people(3000, 1), lazy, memory="100KB", only="validity,quality")
    assert 3000 <= sum(seen) <= 6000  # Once, after a look at whether all the rows fit.


@pytest.mark.parametrize("order", ["shuffled", "sorted"])
def test_order_statistics_are_exact_after_refinement(order):
    random = np.random.default_rng(0)
    sides = [random.lognormal(size=rows) for rows in (400_000, 300_001)]
    sides = [np.sort(side) if order == "sorted" else side for side in sides]
    pooled = np.concatenate(sides)
    shares = [np.sort(side).searchsorted(pooled, "right") / len(side) for side in sides]
    lazy = [pl.LazyFrame({"x": side}) for side in sides]
    with limits(memory="3MB"):
        assert KSComplement.compute(*lazy) == pytest.approx(
            1 - abs(shares[0] - shares[1]).max(), abs=1e-12
        )
        found = StatisticSimilarity.compute_breakdown(*lazy, statistic="median")
    assert [found["real"], found["synthetic"]] == list(map(np.median, sides))


def vast(seed):
    random = np.random.default_rng(seed)
    code = random.integers(0, 1_500_000, 330_000)
    other = np.where(random.random(len(code)) < 0.5, code, code // 7)
    return pl.DataFrame({"code": code, "other": other, "kind": code % 3}).cast({"code": pl.String})


@pytest.mark.parametrize("memory", [None, "30MB"])
def test_categories_too_many_to_list(memory):
    real, synthetic = vast(1), vast(2)
    metadata = {"columns": {name: {"sdtype": "categorical"} for name in real.columns}}
    result = synthcheck.evaluate(
        real.lazy(), synthetic.lazy(), metadata, memory=memory, only="validity,quality"
    )
    invented = synthetic.with_row_index().join(real, on="code", how="anti")["index"].sort()
    check = check_of(result, "CategoryAdherence", "code")
    assert (check.failed_rows, check.rows[:100]) == (len(invented), invented[:100].to_list())
    for columns in (["code"], ["code", "other"], ["code", "kind"]):
        both = real.group_by(columns).len().join(synthetic.group_by(columns).len(), on=columns)
        overlap = both.select(pl.min_horizontal("len", "len_right").sum()).item() / real.height
        check = check_of(
            result, "ContingencySimilarity" if columns[1:] else "TVComplement", *columns
        )
        assert (check.status, check.score) == ("pass", pytest.approx(overlap))


@pytest.mark.parametrize("other", ["other", "kind"])
def test_association_of_a_vast_pair(other):
    real = vast(1).select("code", other)
    cells = real.group_by("code", other).len().cast({"len": pl.Float64})
    n = pl.col("len")
    total = cells.select((n**2 / n.sum().over("code") / n.sum().over(other)).sum()).item()
    wanted = ((total - 1) / (min(column.n_unique() for column in real) - 1)) ** 0.5
    with limits(memory="30MB"):
        found = ContingencySimilarity.compute_breakdown(
            real.lazy(), real.lazy(), real_association_threshold=0.01
        )
    assert found == pytest.approx({"score": 1, "real_association": wanted})


@pytest.mark.parametrize("size", ["lots", "0", "-1GB", "2 XB"])
def test_an_unclear_size_is_refused(size):
    with pytest.raises(InputError, match="2GB"):
        synthcheck.evaluate(people(9, 1), people(9, 2), memory=size)


def test_a_table_with_no_rows_can_be_streamed_against():
    with limits(memory="10KB"):
        assert (
            CategoryAdherence.compute(
                pl.LazyFrame(schema={"a": pl.String}), pl.LazyFrame({"a": ["x"] * 5000})
            )
            == 0
        )


@pytest.fixture
def long_run(tmp_path):
    """The arguments of a run that spills, and the folder that it spills to."""
    people(60_000, 1).write_csv(tmp_path / "data.csv")
    (tmp_path / "tmp").mkdir()
    data, out = tmp_path / "data.csv", tmp_path / "out.json"
    yield ["evaluate", data, data, "--memory", "1MB", "--json", out], tmp_path / "tmp"
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["data.csv", "tmp"]


def has_file_in(pid, folder):
    """Tell whether a process has a file without a name open in a folder."""
    with suppress(OSError):
        return any(
            folder in file.resolve().parents and file.stat().st_size > 100
            for file in Path(f"/proc/{pid}/fd").iterdir()
        )
    return False


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="only Linux has unnamed files")
@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_nothing_behind(long_run, sign):
    arguments, temporary = long_run
    with subprocess.Popen(
        [sys.executable, "-m", "synthcheck", *map(str, arguments)],
        env=os.environ | {"TMPDIR": str(temporary)},
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as running:
        while running.poll() is None and not has_file_in(running.pid, temporary):
            time.sleep(0.02)
        assert not list(temporary.iterdir())
        running.send_signal(sign)
        errors = running.communicate(timeout=60)[1]
    assert running.returncode == 2
    assert "nterrupted" in errors
    assert "Traceback" not in errors


def test_a_full_disk_is_explained(long_run):
    arguments, temporary = long_run
    run = process(
        *arguments,
        env={"TMPDIR": str(temporary)},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
    )
    assert (run.status, run.out) == (2, "")
    assert "no room for temporary files" in run.err
