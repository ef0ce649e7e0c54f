"""Orders and their lines, with a rule of each kind across columns and tables."""

import numpy as np
import polars as pl


def described(**sdtypes):
    return {"columns": {name: {"sdtype": sdtype} for name, sdtype in sdtypes.items()}}


NUMBER, DATE = "numerical", "datetime"
ORDERS = described(
    id="id", total=NUMBER, size=NUMBER, placed=DATE, tip=NUMBER, status="categorical"
)
LINES = described(order="id", price=NUMBER, sent=DATE, days=NUMBER, arrived=DATE)
KEYS = {"parent_primary_key": "id", "child_foreign_key": "order"}
SHOP = {
    "tables": {"orders": ORDERS | {"primary_key": "id"}, "lines": LINES},
    "relationships": [{"parent_table_name": "orders", "child_table_name": "lines", **KEYS}],
}


def shop(seed, faults=0, size=800):
    """The first `faults` rows of each table break its rules."""
    random, rows = np.random.default_rng(seed), 3 * size
    order, cents = random.integers(0, size, rows), random.integers(100, 9000, rows)
    placed, days = random.integers(19_000, 19_300, size), random.integers(1, 40, rows)
    wrong, early = np.arange(size) < faults, np.arange(rows) < faults
    cancelled = wrong | (random.random(size) < 0.3)
    sent = placed[order] + np.where(early, -1, random.integers(0, 60, rows))
    orders = {
        "id": np.arange(size),
        "total": (np.bincount(order, cents, size) / 100 + wrong).round(2),
        "size": np.bincount(order, minlength=size) + wrong,
        "placed": pl.Series(placed).cast(pl.Date),
        "tip": random.uniform(0.5, 500, size).round(2) * (wrong | ~cancelled),
        "status": np.where(cancelled, "cancelled", "paid"),
    }
    lines = {"order": order, "price": cents / 100, "sent": pl.Series(sent).cast(pl.Date)}
    lines |= {"days": days, "arrived": pl.Series(sent + days + early).cast(pl.Date)}
    return {"orders": pl.DataFrame(orders), "lines": pl.DataFrame(lines)}
