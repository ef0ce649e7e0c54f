"""A table with a relationship to itself: staff and their bosses."""

import numpy as np
import polars as pl

SDTYPES = {"id": "id", "boss": "id", "unit": "categorical", "pay": "numerical"}
STAFF = {
    "tables": {
        "staff": {"primary_key": "id", "columns": {n: {"sdtype": s} for n, s in SDTYPES.items()}}
    },
    "relationships": [
        {
            "parent_table_name": "staff",
            "parent_primary_key": "id",
            "child_table_name": "staff",
            "child_foreign_key": "boss",
        }
    ],
}


def staff(rows, seed, broken=False):
    """Staff share the unit of their boss. If `broken`, they do not, and some have a wrong boss."""
    random = np.random.default_rng(seed)
    boss = (random.random(rows) * np.arange(rows)).astype(np.int64)
    unit, pay = np.arange(rows) % 4, random.normal(50, 5, rows)
    for row in range(0, rows if broken else 0, 20):
        boss[row] = 7 if row % 40 else rows + row
    for row in range(12, 0 if broken else rows):
        unit[row], pay[row] = unit[boss[row]], 0.8 * pay[boss[row]] + 0.2 * pay[row]
    columns = {"id": np.arange(rows), "boss": pl.Series(boss).scatter(0, None), "pay": pay}
    return pl.DataFrame(columns | {"unit": np.array(list("ABCD"))[unit]})
