"""What the attacks share: the columns that they use, and how an excess risk is judged."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, Self

from synthcheck.checks.base import BaseCheck, Group, Scope
from synthcheck.checks.entities import entity_of
from synthcheck.checks.privacy.attacks.risk import Attempt, Risk, critical
from synthcheck.checks.privacy.attacks.study import Study, study_of
from synthcheck.checks.privacy.base import inconclusive, record_columns
from synthcheck.checks.privacy.people import people_keys
from synthcheck.checks.score import Cause, Context, Score, Undefined, judged
from synthcheck.dataset.database import MatchedColumn
from synthcheck.results import Check, Status
from synthcheck.results.plots import Plot, Row
from synthcheck.summaries.base import both, gather
from synthcheck.wording import counted, listed, percents, quote

CLEAR_RISK = 0.05
"""A model always fits its training rows a little better. This much risk is more than that."""
VAGUE_FROM = 0.1
"""An interval that reaches so far does not rule out a leak."""
NAMES_SHOWN = 4
BLIND = "With so few rows, or so much success anyway, no leak could show."
TOO_FEW = "Too few rows were tried to rule out a leak."


def names(columns: Sequence[MatchedColumn]) -> str:
    """List columns for a sentence, whatever their order."""
    return listed(map(quote, sorted(str(column.name) for column in columns)), NAMES_SHOWN)


def _rank(risk: Risk) -> tuple[float, float]:
    """Rank by the lower bound. Of risks that may all be 0, prefer one that is well measured."""
    low, high = risk.interval
    return low, risk.value if high < VAGUE_FROM else -high


class Attack(BaseCheck):
    """An attack on a table, tried alike on training rows and on holdout rows as the control.

    Attributes:
        outcome: A sentence with places for `how` it was tried, and the two success rates.
            It may have one for the noun for `one` person: a row, or an entity.
    """

    group = Group.ATTACKS
    scored = False
    outcome: ClassVar[str]

    @classmethod
    async def plan(cls, scope: Scope) -> Sequence[Self]:
        async def checks(table: str) -> Sequence[Self]:
            whole = cls(scope, table)
            try:
                subjects = await whole.subjects(await whole.study())
            except Undefined:
                return [whole]  # Measuring it gives the reason.
            return [cls(scope, table, columns) for columns in subjects] or [whole]

        by_table: list[Sequence[Self]] = await gather(checks(t) for t in scope.database.tables)
        return [check for some in by_table for check in some]

    async def subjects(self, study: Study) -> Sequence[Sequence[MatchedColumn]]:
        """Give the columns of each check of the table."""
        return [self.known]

    def attempts(self, study: Study) -> Sequence[Attempt]:
        """Try the attack in one way or several, or raise `Undefined`."""
        raise NotImplementedError

    def cause_of(self, attempt: Attempt) -> Cause:
        """Give what the success of one way to attack points to."""
        return self.cause

    def threat(self) -> str:
        """Say what the outsider was taken to know."""
        if self.named(self.scope.known):
            return f"Known: {names(self.known)}."
        return (
            f"Taken as known: {counted(len(self.known), 'column')}, {names(self.known)} (--known)."
        )

    def named(self, columns: Sequence[MatchedColumn]) -> list[MatchedColumn]:
        """Give those of the user's columns that both sides of this table have."""
        return [c for c in self.table.columns.values() if c in columns and not c.absent]

    @property
    def records(self) -> list[MatchedColumn]:
        """The columns that make a record and are not waived."""
        waived = self.scope.waived_columns(self.table.name, self.metric)
        columns = record_columns(self.table, self.scope.database)
        return [column for column in columns if str(column.name) not in waived]

    @property
    def known(self) -> list[MatchedColumn]:
        """The columns that the outsider knows."""
        return self.named(self.scope.known) or self.records

    async def study(self) -> Study:
        """Give the table's samples, which are the same for every attack."""
        table, database = self.table, self.scope.database
        if table.holdout is None:
            raise Undefined(
                "real",
                "An attack's success can be told from chance only with a holdout: real rows of "
                "this table that the generator never saw. Pass them with --holdout.",
            )
        named = self.named((*self.scope.known, *self.scope.sensitive))
        wanted = {*record_columns(table, database), *named}
        keys = database.metadata.references(table.name) | {table.spec.sequence_key}
        usable = [column for column in table.columns.values() if not column.absent]
        owners = tuple(column for column in usable if column.name in keys)
        entity, by_entity = await both(
            entity_of(database, table.name), people_keys(database, table.name)
        )
        key = entity.key if entity and by_entity else ()
        return await study_of(tuple(column for column in usable if column in wanted), owners, key)

    async def measure(self) -> Score:
        study = await self.study()
        if not self.columns:
            raise Undefined("real", "Every column that the attack could use is waived.")
        attempts = self.attempts(study)
        z = critical(len(attempts))
        risks = [attempt.risk(z) for attempt in attempts]
        clear = CLEAR_RISK * study.coverage
        ranked = sorted(zip(attempts, risks, strict=True), key=lambda p: _rank(p[1]), reverse=True)

        async def explain(context: Context) -> Check:
            alpha = 2 * context.alpha / len(attempts)
            for attempt, risk in ranked:
                if risk.value >= clear and attempt.beyond_chance(alpha):
                    return self.cause_of(attempt).given_to(
                        self._describe("fail", attempt, risk, "")
                    )
            attempt, risk = ranked[0]
            if not any(each.beyond_chance(alpha, training=1.0) for each in attempts):
                return inconclusive(
                    self._describe("not_applicable", attempt, risk, f" {BLIND}"), BLIND
                )
            remark = " That is within chance."
            if attempt.beyond_chance(alpha):
                remark = " That is beyond chance, but too small to count as a leak."
            elif risk.interval[1] >= VAGUE_FROM:
                remark = " That may be chance, but too few rows were tried to rule out a leak."
                return inconclusive(self._describe("pass", attempt, risk, remark), TOO_FEW)
            return self._describe("pass", attempt, risk, remark)

        return Score(1 - ranked[0][1].value, explain=explain)

    def _describe(self, status: Status, attempt: Attempt, risk: Risk, remark: str) -> Check:
        training, control = percents(risk.training, risk.control)
        low, high = (f"{bound:.2f}" for bound in risk.interval)
        one = "row" if attempt.study.entities is None else "entity"
        message = self.outcome.format(how=attempt.how, training=training, control=control, one=one)
        message += f" The excess risk is {risk.value:.2f} (95% interval {low} to {high}).{remark}"
        exposed = attempt.most_exposed(attempt.study.of(self.records)) if status == "fail" else []
        if exposed:
            message += f" Most exposed are the rows where {listed(exposed)}."
        elif status == "fail":
            message += " No common kind of row stands out as more exposed than the rest."
        tried = len(attempt.training), len(attempt.control)
        details = {
            "risk": risk.value,
            "interval": list(risk.interval),
            "training_rate": risk.training,
            "control_rate": risk.control,
            "training_rows": tried[0],
            "control_rows": tried[1],
            "synthetic_rows": attempt.study.m,
            "known": sorted(str(column.name) for column in self.known),
            "exposed": exposed,
        }
        message += f" {self.threat()}{attempt.study.sampling(*tried)}"
        return judged(status, message, risk.value * (status == "fail"), details=details)

    @classmethod
    def plots(cls, check: Check) -> Iterator[Plot]:
        match check.details:
            case {"training_rate": training, "control_rate": control, "risk": risk}:
                yield Plot(
                    "How often the attack succeeds",
                    [Row("", control, training, check.is_finding)],
                    "{} success, against {} on fresh data".format(*percents(training, control)),
                    ("On fresh data", "On training rows"),
                )
                yield Plot(
                    "The excess risk, with its 95% interval",
                    [Row("", None, risk, check.is_finding, None, check.details["interval"])],
                    sides=("", "Excess risk"),
                    marks={0: "none", 1: "certain"},
                )
