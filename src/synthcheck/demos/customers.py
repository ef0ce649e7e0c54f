"""The customers of a made-up subscription service."""

import numpy as np
import polars as pl

from synthcheck.demos.making import BOOLEAN, CATEGORY, DATE, ID, NUMBER, Made, days, table

PLANS = np.array(["free", "basic", "pro", "enterprise"])
REGIONS = ["north", "south", "east", "west", "islands"]
ROWS = 2000


def _customers(seed: int, first_id: int, drift: float = 0.0) -> pl.DataFrame:
    random = np.random.default_rng(seed)
    plan = random.choice(4, ROWS, p=[0.4, 0.3, 0.22, 0.08])
    seats = np.minimum(1 + random.poisson(np.array([0.2, 1, 4, 15])[plan]), 20)
    spend = np.array([0, 9, 19, 29])[plan] * seats * random.uniform(0.8, 1, ROWS)
    signup = random.integers(0, 540, ROWS)
    rating = np.clip(random.normal(3.6 + 0.2 * plan, 0.8), 1, 5).round(1)
    return pl.DataFrame(
        {
            "customer_id": [f"C{number:05}" for number in range(first_id, first_id + ROWS)],
            "plan": PLANS[plan],
            "region": random.choice(REGIONS, ROWS, p=[0.3, 0.25, 0.2, 0.2, 0.05]),
            "age": np.clip(random.normal(38 + drift + 2 * plan, 11), 18, 70).round().astype(int),
            "seats": seats,
            "monthly_spend": np.minimum(spend, 450).round(2),
            "rating": pl.Series(
                np.where(random.random(ROWS) < 0.1, np.nan, rating), nan_to_null=True
            ),
            "auto_renew": random.random(ROWS) < 0.35 + 0.15 * plan,
            "signup_date": days(signup),
            "last_login": days(np.minimum(signup + random.integers(0, 200, ROWS), 560)),
        }
    )


def demo() -> Made:
    """Give real customers, and valid synthetic ones who are a little older."""
    spec = table(
        "customer_id",
        customer_id=ID | {"regex_format": "C[0-9]{5}"},
        plan=CATEGORY,
        region=CATEGORY,
        age=NUMBER,
        seats=NUMBER,
        monthly_spend=NUMBER,
        rating=NUMBER,
        auto_renew=BOOLEAN,
        signup_date=DATE,
        last_login=DATE,
    )
    metadata = {"tables": {"customers": spec}, "relationships": []}
    return {"customers": _customers(1, 1)}, {"customers": _customers(2, 50_001, drift=2)}, metadata


def faulty_pair() -> tuple[pl.DataFrame, pl.DataFrame]:
    """Give real customers, and synthetic ones with the faults that generators typically have."""
    row, plan = pl.int_range(pl.len()), pl.col("plan")
    synthetic = _customers(2, 50_001).with_columns(
        customer_id=pl.when(row % 700 == 699).then(pl.lit("C50001")).otherwise("customer_id"),
        plan=pl.when((plan == "pro") & (row % 30 == 0)).then(pl.lit("Pro")).otherwise(plan),
        age=pl.when(row % 250 == 99).then(-1).otherwise("age"),
        region=pl.col("region").replace("islands", "north"),
        rating=pl.when(row % 4 > 0).then("rating"),
        auto_renew=pl.col("auto_renew").reverse(),
        last_login=pl.when(row % 8 == 3)
        .then(pl.col("last_login").reverse())
        .otherwise("last_login"),
    )
    real = _customers(1, 1)
    copied = pl.when(row % 50 == 7)
    copies = {c.name: copied.then(c).otherwise(c.name) for c in real.drop("customer_id")}
    return real, synthetic.with_columns(**copies)
