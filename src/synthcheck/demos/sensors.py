"""The daily readings of some made-up sensors."""

import numpy as np
import polars as pl

from synthcheck.demos.making import CATEGORY, DATE, ID, NUMBER, Made, days, table

SENSORS = 40


def _readings(seed: int, jitter: float) -> pl.DataFrame:
    random = np.random.default_rng(seed)
    lengths = random.integers(10, 25, SENSORS)
    sensor = np.repeat(np.arange(SENSORS), lengths)
    day = np.concatenate([np.arange(length) for length in lengths])
    outdoors = (random.random(SENSORS) < 0.5)[sensor]
    temperature = np.where(outdoors, 9 + 4 * np.sin(day / 3), 20) + random.normal(
        0, jitter, len(day)
    )
    return pl.DataFrame(
        {
            "sensor_id": sensor,
            "date": days(day),
            "site": np.where(outdoors, "outdoors", "indoors"),
            "temperature": np.clip(temperature, 5, 21).round(1),
            "humidity": np.clip(
                95 - 2 * temperature + random.normal(0, 5, len(day)), 48, 88
            ).round(),
        }
    )


def demo() -> Made:
    """Give real readings, and synthetic ones that jump about more."""
    spec = table(None, sensor_id=ID, date=DATE, site=CATEGORY, temperature=NUMBER, humidity=NUMBER)
    spec |= {"sequence_key": "sensor_id", "sequence_index": "date"}
    metadata = {"tables": {"readings": spec}, "relationships": []}
    return {"readings": _readings(1, 0.6)}, {"readings": _readings(2, 1.0)}, metadata
