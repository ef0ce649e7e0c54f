"""The visits of some made-up patients."""

import numpy as np
import polars as pl

from synthcheck.demos.making import CATEGORY, DATE, ID, NUMBER, Made, days, table

PATIENTS = 600


def _visits(seed: int, forgetful: bool) -> pl.DataFrame:
    random = np.random.default_rng(seed)
    lengths = random.integers(2, 10, PATIENTS)
    patient = np.repeat(np.arange(PATIENTS), lengths)
    visit = np.concatenate([np.arange(length) for length in lengths])
    rows = len(patient)
    weeks = random.choice([4, 8, 13], rows, p=[0.5, 0.3, 0.2]).cumsum()
    day = random.integers(0, 365, PATIENTS)[patient] + 7 * (weeks - weeks[visit == 0][patient])
    # A forgetful generator draws the usual weight anew for each row, and not once for each patient.
    usual = random.normal(78, 12, rows) if forgetful else random.normal(78, 12, PATIENTS)[patient]
    recovered = visit >= random.geometric(0.2, PATIENTS)[patient]
    if forgetful:
        relapses = random.random(rows) < 0.15
        recovered[relapses] = random.permutation(recovered[relapses])
    return pl.DataFrame(
        {
            "patient_id": patient + seed * PATIENTS,
            "date": days(day),
            "sex": random.choice(["female", "male"], PATIENTS)[patient],
            "age": random.integers(20, 80, PATIENTS)[patient] + day // 365,
            "weight": np.clip(usual + random.normal(0, 1.5, rows), 50, 110).round(1),
            "status": np.where(recovered, "recovered", "in treatment"),
        }
    )


def demo() -> Made:
    """Give real visits, and synthetic ones in which weights jump and recovered patients relapse."""
    spec = table(
        None, patient_id=ID, date=DATE, sex=CATEGORY, age=NUMBER, weight=NUMBER, status=CATEGORY
    )
    spec |= {"sequence_key": "patient_id", "sequence_index": "date"}
    metadata = {"tables": {"visits": spec}, "relationships": []}
    return {"visits": _visits(1, False)}, {"visits": _visits(2, True)}, metadata
