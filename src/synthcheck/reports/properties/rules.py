"""Declared constraints and learned rules."""

from functools import partial

from synthcheck.dataset.database import Database
from synthcheck.errors import InputError
from synthcheck.reports.properties.base import Property, Settings, Task
from synthcheck.rules.learning import learn, standard_of
from synthcheck.rules.rule import DEPENDENCY, MISSING, ORDER, WHOLE, measure_rule
from synthcheck.summaries.base import gather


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


async def _plan_learned(database: Database, settings: Settings) -> list[Task]:
    standard = standard_of(database)
    learned = await gather(learn(database, table) for table in database.tables.values())
    return [
        Task(rule.metric, table, rule.columns, partial(measure_rule, rule, standard))
        for table, rules in zip(database.tables, learned, strict=True)
        for rule in rules
    ]


LEARNED_RULES = Property(
    "Learned Rules", "rules", (), _plan_learned, own_metrics=(ORDER, DEPENDENCY, MISSING, WHOLE)
)
RULES: tuple[Property, ...] = (LEARNED_RULES,)
