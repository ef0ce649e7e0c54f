"""The users of a made-up web shop, their sessions and their purchases."""

import numpy as np
import polars as pl

from synthcheck.demos.making import BOOLEAN, CATEGORY, DATE, ID, NUMBER, Made, Tables, days, table

USERS = 200


def _shop(seed: int, young_on_phones: float) -> Tables:
    random = np.random.default_rng(seed)
    age = np.clip(random.normal(40, 14, USERS), 18, 65).round().astype(int)
    country = random.choice(["DE", "ES", "FR", "US"], USERS)
    user = np.repeat(np.arange(USERS), np.minimum(random.poisson(2.5, USERS), 5))
    on_phone = random.random(len(user)) < np.where(age[user] < 40, young_on_phones, 0.25)
    minutes = np.clip(random.gamma(3, np.where(on_phone, 2, 6)), 1, 40).round(1)
    session = np.repeat(np.arange(len(user)), np.minimum(random.poisson(minutes / 12), 3))
    amount = np.clip(minutes[session] * random.lognormal(1, 0.4, len(session)), 10, 150).round(2)
    return {
        "users": pl.DataFrame({"user_id": np.arange(USERS), "country": country, "age": age}),
        "sessions": pl.DataFrame(
            {
                "session_id": np.arange(len(user)),
                "user_id": user,
                "device": np.where(on_phone, "phone", "desktop"),
                "minutes": minutes,
            }
        ),
        "transactions": pl.DataFrame(
            {
                "transaction_id": np.arange(len(session)),
                "session_id": session,
                "date": days(random.integers(0, 30, len(session))),
                "amount": amount,
                "approved": random.random(len(session)) < 0.9,
            }
        ),
    }


def demo() -> Made:
    """Give a real shop, and a synthetic one in which age says less about the device."""
    tables = {
        "users": table("user_id", user_id=ID, country=CATEGORY, age=NUMBER),
        "sessions": table("session_id", session_id=ID, user_id=ID, device=CATEGORY, minutes=NUMBER),
        "transactions": table(
            "transaction_id",
            transaction_id=ID,
            session_id=ID,
            date=DATE,
            amount=NUMBER,
            approved=BOOLEAN,
        ),
    }
    relationships = [
        {
            "parent_table_name": parent,
            "parent_primary_key": key,
            "child_table_name": child,
            "child_foreign_key": key,
        }
        for parent, child, key in (
            ("users", "sessions", "user_id"),
            ("sessions", "transactions", "session_id"),
        )
    ]
    return _shop(1, 0.85), _shop(2, 0.6), {"tables": tables, "relationships": relationships}
