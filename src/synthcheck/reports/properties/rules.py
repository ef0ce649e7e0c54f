"""Declared constraints and learned rules."""

from synthcheck.dataset.database import Database
from synthcheck.errors import InputError
from synthcheck.reports.properties.base import Property, Settings, Task


async def _plan_constraints(database: Database, settings: Settings) -> list[Task]:
    if settings.constraints:
        raise InputError("No constraint class is supported yet.")
    return []


CONSTRAINT_VALIDITY = Property(
    "Constraint Validity",
    "validity",
    ("Constraint", "Metric", "Parameters", "Score"),
    _plan_constraints,
)
RULES: tuple[Property, ...] = ()
