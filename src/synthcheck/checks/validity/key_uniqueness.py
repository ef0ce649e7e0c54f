"""Primary and alternate keys that repeat or are missing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from synthcheck.checks.base import BaseCheck, Group, Scope
from synthcheck.checks.score import Cause, Context, Score, require_rows
from synthcheck.checks.significance import chance_all_synthetic
from synthcheck.checks.violations import AS_FEW, judge_violations, passing
from synthcheck.columns.table import Fields
from synthcheck.dataset.hints import is_key_name, may_be_key_name
from synthcheck.dataset.resolve import as_key
from synthcheck.results import Check
from synthcheck.summaries.keys.uniqueness import Uniqueness
from synthcheck.summaries.rows.predicates import IsBadKey

BAD_KEYS = Cause(
    "Repeated or missing keys",
    "Give each row a new, unique key after generating, and update what refers to it.",
)


class KeyUniqueness(BaseCheck):
    question = "Does each row have a key of its own?"
    group = Group.DATA_VALIDITY
    cause = BAD_KEYS

    @classmethod
    async def plan(cls, scope: Scope) -> Sequence[Self]:
        return [
            cls(scope, name, [table.columns[part] for part in key])
            for name, table in scope.database.tables.items()
            for key in table.spec.keys
        ]

    @property
    def place(self) -> tuple[float, ...]:
        """A composite key comes before its table's columns, as in SDMetrics."""
        return super().place[:1] if self.columns[1:] else super().place

    async def measure(self) -> Score:
        real, synthetic = zip(*((c.real, c.synthetic) for c in self.columns), strict=True)
        return await key_uniqueness(real, synthetic, self.columns[0].markers)

    async def judge(self, context: Context) -> Check:
        """A column that was taken for the key only for being unique may have been so by luck."""
        check, name, table = await super().judge(context), self.columns[0].name, self.table
        guessed = self.scope.database.inferred and not (is_key_name(name) or may_be_key_name(name))
        if (
            guessed
            and check.failed_rows
            and not any(
                link.parent == table.name for link in self.scope.database.metadata.relationships
            )
        ):
            chance = chance_all_synthetic(check.failed_rows, table.real_rows, table.synthetic_rows)
            if chance >= context.alpha:
                message = f"{check.message} The column was only assumed to be a key. {AS_FEW}"
                return replace(check, status="warn", message=message)
        return check


async def key_uniqueness(
    real: Fields, synthetic: Fields, markers: tuple[str, ...] | None = None
) -> Score:
    """Score the share of synthetic rows whose key is present and new."""
    key = await as_key(synthetic, markers)
    faults = await Uniqueness(key)
    require_rows(faults.rows)

    async def explain(context: Context) -> Check:
        if faults.distinct == faults.rows:
            return passing("Every key is unique.")
        fault = ("repeats an earlier key", "repeat an earlier key")
        if faults.blank and faults.repeats:
            fault = ("", f"repeat an earlier key ({faults.repeats:,}) or have none")
        elif faults.blank:
            fault = ("has no key", "have no key")
        return await judge_violations(
            IsBadKey(key), IsBadKey(await as_key(real, markers)), fault, BAD_KEYS
        )

    return Score(faults.distinct / faults.rows, explain=explain)
