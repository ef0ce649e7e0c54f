"""Is each group served well: its share of the rows, its outcomes, and the models on it?"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, Self

import numpy as np

from synthcheck.checks.base import Scope
from synthcheck.checks.redaction import may_show
from synthcheck.checks.score import Cause, Context, Score, Undefined, judged
from synthcheck.checks.significance import HALVED, MATERIAL_SHARE, log_likelihood_ratio
from synthcheck.checks.utility.outcome import MOST_CLASSES, NamedColumnCheck, locate
from synthcheck.checks.utility.partition import Partition, partition_of
from synthcheck.checks.utility.samples import Samples
from synthcheck.checks.utility.trial import Trial, accuracy_marks, trial_of
from synthcheck.columns.column import Array
from synthcheck.dataset.database import MatchedColumn
from synthcheck.results import Check
from synthcheck.results.plots import Plot, Row
from synthcheck.summaries.pairs.pair import contingency_tables
from synthcheck.wording import contrast, counted, listed, quote

GROUPS_DRAWN, OUTCOMES_DRAWN = 8, 2


@dataclass(frozen=True)
class Gap:
    """Something that differs beyond chance for one group. `harm` is from 0 to 1."""

    part: int
    column: str
    harm: float
    matters: bool
    words: str


class Subgroup(NamedColumnCheck):
    """Compare each group of a column. The score is the overlap of the groups' shares."""

    question = "Is each group served well?"
    asked, least_change = 1, 0.1
    cause = Cause(
        "A group is served badly",
        "Condition the generator on the group column or give small groups more weight in training, "
        "and draw no conclusions about these groups until then.",
    )

    @classmethod
    async def plan(cls, scope: Scope) -> Sequence[Self]:
        return [cls(scope, column.table, (column,)) for column in scope.groups]

    async def measure(self) -> Score:
        samples, place = await locate(self.scope, self.columns[0])
        parts = await partition_of(samples, place, False)
        counts = np.zeros((2, 0)) if parts is None else (await _counts(parts, parts)).sum(axis=2)
        if parts is None or np.count_nonzero(counts[0]) < 2:
            name = quote(self.columns[0].name)
            raise Undefined(
                "real", f"{name} has no two real groups that are common enough to name."
            )
        shares = counts / counts.sum(axis=1, keepdims=True)
        explain = partial(self._explain, samples, place, parts)
        return Score(min(float(shares.min(axis=0).sum()), 1), explain=explain)

    async def _explain(
        self, samples: Samples, place: int, parts: Partition, context: Context
    ) -> Check:
        parts = await partition_of(samples, place, context.reveal) or parts
        targets = [target for target in self.scope.targets if target is not self.columns[0]]
        alpha = 2 * context.alpha / (1 + 2 * len(targets))
        groups = _Groups(samples, place, parts, alpha, context.reveal)
        await groups.compare_shares()
        for target in targets:
            await groups.compare_target(self.scope, target)
        found = sorted((gap for gap in groups.gaps if gap.matters), key=lambda gap: -gap.harm)
        self.differing = tuple(gap.column for gap in found)
        harmed = list(dict.fromkeys(gap.part for gap in found))
        every = f"{counted(len(groups.rows), 'group')} of {quote(self.columns[0].name)}"
        compared = listed(dict.fromkeys(groups.compared))
        if harmed:
            worst = "; ".join([gap.words for gap in found if gap.part == harmed[0]][:3])
            message = f"Of the {every}, {parts.label(harmed[0])} is served worst: {worst}."
            if harmed[1:]:
                message += f" Also served badly: {listed(map(parts.label, harmed[1:]), 5)}."
        elif groups.gaps:
            message = f"The {every} were compared in {compared}. They differ too little to matter."
        else:
            message = f"The {every} were compared in {compared}. Any difference is within chance."
        details = {
            "groups": [row | {"differs": part in harmed} for part, row in groups.rows.items()],
            "worst": parts.names[harmed[0]] if harmed else None,
        }
        message = " ".join([message, *dict.fromkeys(groups.notes), *groups.methods()])
        severity = found[0].harm / 2 if found else 0.0
        return judged("warn" if found else "pass", message, severity, details=details)

    @classmethod
    def plots(cls, check: Check) -> Iterator[Plot]:
        every, worst = check.details.get("groups", []), check.details.get("worst")
        groups = sorted(every, key=lambda g: (g["group"] != worst, not g["differs"]))[:GROUPS_DRAWN]
        drawn: dict[tuple[str, str | None], list[Row]] = defaultdict(list)
        for group in groups:
            figures = [(("Share of rows in each group", None), group["share"])]
            for each in group["outcomes"]:
                caption = f"Share of each group whose {quote(each['target'])} is {each['outcome']}"
                figures.append(((caption, None), each))
            for each in group["models"]:
                caption = f"How well models predict {quote(each['target'])} ({each['measure']})"
                figures.append(((caption, each["measure"]), each))
            for key, each in figures:
                real, synthetic = each["real"], each["synthetic"]
                moved = group["differs"] and not math.isclose(real or 0, synthetic, rel_tol=0.03)
                drawn[key].append(Row(str(group["group"]), real, synthetic, moved))
        gist = f"{sum(group['differs'] for group in every)} of {counted(len(every), 'group')}"
        # Of a target with many outcomes, only those that moved most are drawn.
        shares = sorted(
            (key for key in list(drawn)[1:] if key[1] is None),
            key=lambda key: -max(abs((row.real or 0) - row.synthetic) for row in drawn[key]),
        )
        for (caption, measure), rows in drawn.items():
            if (caption, measure) not in shares[OUTCOMES_DRAWN:]:
                marks = accuracy_marks(measure) if measure else None
                yield Plot(caption, rows, gist, marks=marks, form="z.3f")


class _Groups:
    """The groups of one column, and what has been found about them so far."""

    def __init__(
        self, samples: Samples, place: int, parts: Partition, alpha: float, reveal: bool
    ) -> None:
        self.samples, self.parts, self.alpha, self.reveal = samples, parts, alpha, reveal
        self.place, self.name = place, samples.features[place].name
        self.sides = samples.real, samples.synthetic
        self.codes = [parts.codes(side.columns[place]) for side in self.sides]
        self.rows: dict[int, dict[str, Any]] = {}
        self.gaps: list[Gap] = []
        self.compared, self.notes = ["shares"], list[str]()
        self.trials: dict[str, Trial] = {}

    def methods(self) -> list[str]:
        """Say which rows were used, naming the targets only if that differs between them."""
        if not self.trials:
            return []
        used = list({trial.rows_used() for trial in self.trials.values()})
        caveats = dict.fromkeys(trial.caveat() for trial in self.trials.values())
        if used[1:]:
            say = Trial.rows_used if len(caveats) == 1 else Trial.method
            used = [say(trial, f"Models of {quote(name)}") for name, trial in self.trials.items()]
        shared = filter(None, caveats) if len(caveats) == 1 else ()
        return ["Shares and outcomes count all rows.", *used, *shared]

    async def compare_shares(self) -> None:
        """Compare each group's share of all rows.

        If one group vanishes or swells, every other share moves too. So the worst come first, and
        a later group must also differ among the rows that they leave.
        """
        found: list[tuple[Gap, Array]] = []
        counts = (await _counts(self.parts, self.parts)).sum(axis=2)
        present, totals = np.flatnonzero(counts.sum(axis=0)).tolist(), counts.sum(axis=1)
        for part in present:
            real, synthetic = (counts[:, part] / totals).tolist()
            share = {"real": real, "synthetic": synthetic}
            self.rows[part] = {"group": self.parts.names[part], "share": share}
            self.rows[part] |= {"outcomes": [], "models": []}
            hits = counts[:, part].copy()
            if part == len(self.parts.names) - 2 and synthetic > real:
                hits[0] = min(hits[0] + self.parts.borderline, synthetic * totals[0])
            if self._differ(hits, totals, self._members(part, []), len(present)):
                harm = 1 - min(real, synthetic) / max(real, synthetic)
                matters = harm > 1 - HALVED or abs(real - synthetic) >= MATERIAL_SHARE
                words = f"it has {contrast(synthetic, real)}"
                found.append((Gap(part, self.name, harm, matters, words), hits))
        blamed: list[int] = []
        for gap, hits in sorted(found, key=lambda each: (not each[0].matters, -each[0].harm)):
            rest, marks = totals - counts[:, blamed].sum(axis=1), self._members(gap.part, blamed)
            hits[0] = min(hits[0], rest[0])
            if gap.harm == 1 or not rest.all() or self._differ(hits, rest, marks, len(present)):
                self.gaps.append(gap)
                blamed += [gap.part] * gap.matters

    def _members(self, part: int, without: list[int]) -> list[tuple[Array, Array]]:
        """Mark a group's sampled rows on each side, and the rows outside some other groups."""
        return [(codes == part, ~np.isin(codes, without)) for codes in self.codes]

    async def compare_target(self, scope: Scope, target: MatchedColumn) -> None:
        """Compare each group's outcomes and models, or note why that cannot be done."""
        try:
            samples, place = await locate(scope, target)
            if samples is not self.samples:
                self.notes.append(f"{quote(target.name)} is in another table, and was left out.")
                return
            await self._compare_outcomes(place)
            await self._compare_models(scope, target)
        except Undefined as why:
            self.notes.append(f"No models of {quote(target.name)} were compared. {why.reason}")

    async def _compare_outcomes(self, place: int) -> None:
        """Compare how often each class occurs, or how often a number is past each round edge."""
        outcomes = await partition_of(self.samples, place, self.reveal)
        name = self.samples.features[place].name
        if outcomes is None:
            self.notes.append(f"{quote(name)} has no outcome that is common enough to compare.")
            return
        counts = await _counts(self.parts, outcomes)
        events = _events(outcomes, counts.sum(axis=1))
        codes = [outcomes.codes(side.columns[place]) for side in self.sides]
        self.compared += ["outcomes"] * bool(events)
        for (part, row), (outcome, words, event, known) in product(self.rows.items(), events):
            hits, totals = counts[:, part] @ event, counts[:, part] @ known
            if totals.all() and may_show(totals[0], self.reveal):
                real, synthetic = rates = (hits / totals).tolist()
                figures = {"target": name, "outcome": outcome, "real": real, "synthetic": synthetic}
                row["outcomes"].append(figures)
                pairs = zip(self.codes, codes, strict=True)
                marks = [(event[each], (own == part) & known[each]) for own, each in pairs]
                if self._differ(hits, totals, marks, len(self.rows) * len(events)):
                    ratio = min(min(rates) / max(rates), (1 - max(rates)) / (1 - min(rates)))
                    moved = abs(real - synthetic) * row["share"]["real"]
                    matters = ratio < HALVED or moved >= MATERIAL_SHARE
                    words = f"{quote(name)} is {words} in {contrast(synthetic, real, 'members')}"
                    harm = (1 - ratio) * math.sqrt(abs(real - synthetic))
                    self.gaps.append(Gap(part, name, harm, matters, words))

    async def _compare_models(self, scope: Scope, target: MatchedColumn) -> None:
        """Score both models on each group's test rows."""
        trial, name = await trial_of(scope, target), str(target.name)
        held_out = self.samples.holdout if trial.test is trial.outcome.holdout else None
        codes = self.parts.codes((held_out or self.samples.real).columns[self.place])
        alpha = self.alpha / len(self.rows)
        for part, row in self.rows.items():
            contest = trial.contest(codes[trial.test.places] == part)
            if contest is None:
                continue
            real, synthetic = (trial.guess + s.value for s in (contest.real, contest.synthetic))
            figures = {"measure": trial.measure, "real": real, "synthetic": synthetic}
            row["models"].append({"target": name, **figures})
            self.compared.append("models")
            self.trials[name] = trial
            if contest.is_predictable(alpha) and contest.gap > contest.margin(alpha):
                words = (
                    f"a model of {quote(name)} has an {trial.measure} of {synthetic:.3f} on it if "
                    f"trained on synthetic rows, and {real:.3f} on real ones"
                )
                self.gaps.append(
                    Gap(part, name, (1 - contest.left) / 2, contest.left < HALVED, words)
                )

    def _differ(
        self, hits: Array, totals: Array, marks: list[tuple[Array, Array]], tests: int
    ) -> bool:
        """Test two rates. `marks` has, for each side's sample, its hits and the rows that count.

        Where the rows of a unit agree, they tell less than their number: the design effect.
        """
        evidence = log_likelihood_ratio(hits[0], hits[1], *totals.tolist())
        needed, effect = math.log(2 * tests / self.alpha), 1.0
        for side, (hit, among) in zip(self.sides, marks, strict=True):
            if evidence > needed and among.any():
                errors = hit[among] - hits.sum() / totals.sum()
                sums = np.bincount(np.unique(side.units[among], return_inverse=True)[1], errors)
                excess = round(sums @ sums / (errors @ errors) - 1, 9)
                effect = max(effect, 1 + excess * side.total / len(side))
        return bool(evidence / effect > needed)


async def _counts(first: Partition, second: Partition) -> Array:
    """Count all rows by side, by part of one column and by part of another."""
    counts = np.zeros((2, len(first.names), len(second.names)), np.int64)
    for side, table in enumerate(await contingency_tables(first.axes, second.axes)):
        cells, rows = table.occupied()
        row, column = np.divmod(cells, table.shape[1])
        np.add.at(counts[side], (first.homes[row], second.homes[column]), rows)
    return counts


def _events(outcomes: Partition, counts: Array) -> list[tuple[str, str, Array, Array]]:
    """List the rates to compare: a name, its words, the parts that hit and those that count."""
    parts, named = np.arange(len(outcomes.names)), len(outcomes.names) - 2
    known, values = parts <= named, np.count_nonzero(counts[0, :-1])
    if outcomes.tails:
        events = [(t, t, known & (parts > at), known) for at, t in enumerate(outcomes.tails)]
    else:
        chosen = [1] if values == named == 2 else range(min(named, 2 * MOST_CLASSES))
        events = [(outcomes.names[at], outcomes.label(at), parts == at, known) for at in chosen]
    if counts[:, -1].any():
        events.append((outcomes.names[-1], "missing", ~known, parts >= 0))
    return events
