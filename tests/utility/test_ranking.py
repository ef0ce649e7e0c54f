import numpy as np
import polars as pl

from synthcheck import compare


def table(seed, rows=2000):
    x, z, noise = np.random.default_rng(seed).normal(size=(3, rows))
    return pl.DataFrame({"x": x, "z": z, "y": x + z + noise / 2})


def blurred(frame, share):
    """Shuffle the target in the first rows."""
    cut = int(len(frame) * share)
    return pl.concat([frame[:cut].with_columns(pl.col("y").shuffle(0)), frame[cut:]])


def test_utility_ranks_candidates_of_one_verdict_but_rewards_none_for_being_too_small():
    fresh = table(2)
    candidates = {"tiny": fresh[:25], "worse": blurred(fresh, 0.4), "mild": blurred(fresh, 0.25)}
    ranking = compare(table(1), candidates, target="y", only="quality,utility")
    assert {result.verdict for result in ranking} == {"passed with warnings"}
    assert [result.name for result in ranking] == ["mild", "worse", "tiny"]
    assert "Above #2, which has larger gaps in utility." in str(ranking)
    assert "Below #2, as this one has too few rows to judge." in str(ranking)
