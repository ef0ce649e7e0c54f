"""Declared constraints and learned rules."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from synthcheck.dataset.database import Database
from synthcheck.errors import InputError
from synthcheck.multi_table.statistical import ConstraintAdherence
from synthcheck.multi_table.statistical.constraints import BaseConstraint, load_constraint_from_dict
from synthcheck.reports.properties.base import Property, Settings, Task
from synthcheck.rules.learning import learn, standard_of
from synthcheck.rules.rule import DEPENDENCY, MISSING, ORDER, WHOLE, measure_rule
from synthcheck.summaries.base import gather


def load_constraints(given: Iterable[Any]) -> list[BaseConstraint]:
    """Read a user's list of constraints, which needs no data. An error names the entry."""
    constraints = []
    for number, each in enumerate(given, 1):
        try:
            constraints.append(load_constraint_from_dict(each))
        except InputError as error:
            raise InputError(f"Entry {number} of the constraints: {error}") from None
    return constraints


async def _plan_constraints(database: Database, settings: Settings) -> list[Task]:
    tasks = []
    for constraint, given in zip(
        load_constraints(settings.constraints), settings.constraints, strict=True
    ):
        applied = constraint.apply(database)
        labels = {"Constraint": constraint.name, "Parameters": dict(given["parameters"])}
        metric = ConstraintAdherence.__name__
        tasks.append(Task(metric, applied.table.name, applied.columns, applied.measure, labels))
    return tasks


async def _plan_constraints_as_rules(database: Database, settings: Settings) -> list[Task]:
    return [] if "validity" in settings.areas else await _plan_constraints(database, settings)


async def _plan_learned(database: Database, settings: Settings) -> list[Task]:
    declared = [each.apply(database) for each in load_constraints(settings.constraints)]
    standard = standard_of(database)
    learned = await gather(learn(database, table) for table in database.tables.values())
    return [
        Task(rule.metric, table, rule.columns, partial(measure_rule, rule, standard))
        for table, rules in zip(database.tables, learned, strict=True)
        for rule in rules
        if not any(constraint.covers(rule) for constraint in declared)
    ]


CONSTRAINT_VALIDITY = Property(
    "Constraint Validity",
    "validity",
    ("Constraint", "Metric", "Parameters", "Score"),
    _plan_constraints,
)
DECLARED_RULES = Property("Declared Constraints", "rules", (), _plan_constraints_as_rules)
"""Constraints count toward validity. Where that is not checked, they are checked as rules."""
LEARNED_RULES = Property(
    "Learned Rules", "rules", (), _plan_learned, own_metrics=(ORDER, DEPENDENCY, MISSING, WHOLE)
)
RULES: tuple[Property, ...] = (DECLARED_RULES, LEARNED_RULES)
