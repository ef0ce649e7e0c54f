"""A run that is held to an earlier result."""

import json

import numpy as np
import polars as pl
import pytest
from support import ROOT, command

import synthcheck
from synthcheck.errors import InputError

AREAS = "validity,quality,rules"


def orders(seed, rows=6_000, shift=0.0, web=0.5, rare=0.01, late=0.0):
    """A generator, whose faults are its arguments."""
    rng = np.random.default_rng(seed)
    start = rng.uniform(0, 100, rows)
    early = (rng.random(rows) < late) & (start > 20)
    return pl.DataFrame(
        {
            "amount": rng.normal(shift, 1, rows).clip(-2.5, 2.5),
            "channel": rng.choice(["web", "shop", "fax"], rows, p=[web, 1 - web - rare, rare]),
            "start": start,
            "end": np.where(early, start - 1, start + rng.uniform(0, 30, rows)),
        }
    )


REAL = orders(0)


def run(synthetic, **options):
    return synthcheck.evaluate(REAL, synthetic, **{"only": AREAS} | options)


def changes(result):
    return {(c.kind, c.metric, c.is_regression) for c in result.baseline.changes if c.clear}


@pytest.mark.parametrize("faults", [{}, {"shift": 0.3, "late": 0.03}, {"web": 0.535}])
def test_the_same_generator_passes_night_after_night(faults):
    """The last one is on the edge of a warning, which therefore comes and goes."""
    nights = [run(orders(1, **faults))]
    for seed in range(2, 9):
        nights.append(run(orders(seed, **faults), baseline=nights[-1]))
    assert all(night.passed for night in nights)
    if "web" in faults:
        assert any(night.baseline.changes for night in nights[1:])


@pytest.mark.parametrize(
    ("before", "now", "change"),
    [
        ({}, {"shift": 0.3}, ("new", "KSComplement", True)),
        ({}, {"rare": 0}, ("new", "TVComplement", True)),
        ({}, {"late": 0.02}, ("new", "OrderRule", True)),
        ({"shift": 0.2}, {"shift": 0.5}, ("worse", "KSComplement", True)),
        ({"late": 0.02}, {"late": 0.06}, ("worse", "OrderRule", True)),
        ({"shift": 0.5}, {"shift": 0.2}, ("better", "KSComplement", False)),
        ({"shift": 0.3}, {}, ("gone", "KSComplement", False)),
    ],
)
def test_changes_are_listed_and_only_those_for_the_worse_fail(before, now, change, tmp_path):
    run(orders(1, **before), json=tmp_path / "before.json")
    alone, result = run(orders(2, **now)), run(orders(2, **now), baseline=tmp_path / "before.json")
    assert alone.passed
    assert changes(result) == {change}
    assert result.passed != change[2]
    assert ("<failure" in result.to_junit()) == change[2]
    assert result.scores == alone.scores
    assert f"1 {change[0]}" in repr(result)
    assert f"1 {change[0]}" in result.to_html()
    result.to_json(tmp_path / "now.json")
    assert synthcheck.load(tmp_path / "now.json") == result
    assert result.release == synthcheck.__version__


def test_a_failure_does_not_pass_because_the_baseline_had_it():
    broken = orders(1).with_columns(pl.col("channel").replace("web", "WEB"))
    result = run(broken, baseline=run(broken))
    assert not result.passed
    assert not result.baseline.changes
    assert result.baseline.unchanged


def test_what_the_baseline_did_not_look_for_is_neither_new_nor_gone():
    shifted = orders(1, shift=0.3)
    result = run(shifted, baseline=run(shifted, only="validity"))
    assert result.passed
    assert result.baseline.uncompared
    assert "did not look for" in repr(result)
    for narrower in {"only": "validity"}, {"ignore": "amount"}:
        assert not run(shifted, baseline=run(shifted), **narrower).baseline.changes
    assert run(shifted, baseline=run(shifted, ignore="amount")).passed


def test_a_result_of_the_first_release_can_be_a_baseline(tmp_path):
    content = run(orders(1)).to_dict()
    for key in "release", "baseline", "reasons", "problems":
        del content[key]
    (tmp_path / "old.json").write_text(json.dumps(content))
    assert not run(orders(2, shift=0.3), baseline=tmp_path / "old.json").passed


def test_dated_files_are_compared_and_the_baseline_is_never_overwritten(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for day, shift in (1, 0), (2, 0.3):
        REAL.write_csv(f"real_0{day}.csv")
        orders(day).write_csv(f"steady_0{day}.csv")
        orders(day + 2, shift=shift).write_csv(f"drifting_0{day}.csv")

    def night(day, *more):
        files = (f"{name}_0{day}.csv" for name in ("real", "steady", "drifting"))
        return command("evaluate", *files, "--only", AREAS, *more)

    assert night(1, "--json", "1.json").status == 0
    assert night(2, "--baseline", "1.json", "--json", "2.json").status == 1
    assert [result.passed for result in synthcheck.load("2.json")] == [True, False]
    assert "one of the inputs" in night(2, "--baseline", "1.json", "--json", "1.json").err
    with pytest.raises(InputError, match="none of them is"):
        run(orders(1), baseline="1.json")


def test_a_baseline_of_other_tables_is_refused():
    other = synthcheck.evaluate({"a": REAL, "b": REAL}, {"a": REAL, "b": REAL}, only="validity")
    with pytest.raises(InputError, match="same data"):
        run(orders(1), baseline=other)
    with pytest.raises(InputError, match="not JSON"):
        run(orders(1), baseline=ROOT / "README.md")
