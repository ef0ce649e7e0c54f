"""Small made-up data sets, each with a synthetic counterpart and metadata."""

from typing import Any

from synthcheck.demos import customers, sensors, shop, visits
from synthcheck.errors import InputError
from synthcheck.wording import listed, quote

Demo = tuple[dict[str, Any], dict[str, Any], dict[str, Any]]

MODALITIES = {
    "single_table": customers.demo,
    "multi_table": shop.demo,
    "timeseries": sensors.demo,
    "sequential": visits.demo,
}


class UnknownDemoError(InputError, FileNotFoundError):
    """There is no such demo. SDMetrics raises FileNotFoundError for that."""


def load_demo(modality: str = "multi_table") -> Demo:
    """Give real and synthetic dicts of pandas frames, with dates as text, and their metadata."""
    if modality not in MODALITIES:
        raise UnknownDemoError(
            f"There is no demo {quote(modality)}. The demos are {listed(MODALITIES)}."
        )
    *sides, metadata = MODALITIES[modality]()
    real, synthetic = ({name: table.to_pandas() for name, table in side.items()} for side in sides)
    return real, synthetic, metadata


def load_single_table_demo() -> Demo:
    """Give one table of customers."""
    return load_demo("single_table")


def load_multi_table_demo() -> Demo:
    """Give users, their sessions, and the purchases in those."""
    return load_demo("multi_table")


def load_timeseries_demo() -> Demo:
    """Give the daily readings of some sensors."""
    return load_demo("timeseries")
