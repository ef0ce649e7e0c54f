"""A frame and its own saved copy are the same table, whichever is the real side."""

import numpy as np
import pandas as pd
import pytest
from files.saving import is_perfect, judged, said

N = np.arange(120)
BASE = pd.DataFrame({"size": N * 7 % 53, "plan": ["basic", "pro", "plus"] * 40})
MOMENTS = pd.Timestamp("2020-01-01") + pd.to_timedelta(N * 17, "D")
FRAMES = {
    "digits as text": BASE.assign(x=(N * 37 % 101).astype(str), y=(N % 3).astype(str)),
    "named index": BASE.set_axis(pd.Index(N * N, name="user_id")),
    "two levels": BASE.assign(n=N * N, x=N % 5).set_index(["plan", "n"]),
    "hours": BASE.assign(x=pd.to_timedelta(N * 7 - 30, "h")),
    "days": BASE.assign(x=pd.to_timedelta(N, "D"), y=pd.to_timedelta(N % 4, "D")),
    "periods": BASE.assign(**{unit: MOMENTS.to_period(unit) for unit in "DWMQ"}),
}


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("case", FRAMES)
def test_against_its_own_copy(tmp_path, case, suffix):
    frame, path = FRAMES[case], tmp_path / f"t.{suffix}"
    getattr(frame, f"to_{suffix}")(path, index=frame.index.names != [None])
    for sides in ((frame, path), (path, frame)):
        result = judged(*sides)
        assert is_perfect(result), said(result)


def test_an_index_that_was_not_saved_is_not_missed(tmp_path):
    FRAMES["named index"].to_csv(tmp_path / "t.csv", index=False)
    assert is_perfect(judged(FRAMES["named index"], tmp_path / "t.csv"))
