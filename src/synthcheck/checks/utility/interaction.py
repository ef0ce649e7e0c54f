"""Three columns that go together differently, beyond what their pairs explain."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from synthcheck.checks.base import BaseCheck, Group, Scope
from synthcheck.checks.catalogue import CATALOGUE
from synthcheck.checks.quality.pairs.homogeneity import MISPLACED
from synthcheck.checks.score import Cause, Context, Score, Undefined, judged
from synthcheck.checks.significance import HALVED
from synthcheck.checks.utility import triples
from synthcheck.checks.utility.comparable import comparable_samples, sample_in_words
from synthcheck.checks.utility.samples import SampledSide, Samples
from synthcheck.checks.utility.segments import (
    Segments,
    coarse_axes,
    count_cells,
    lines_of,
    place_on,
    pooled,
)
from synthcheck.columns.column import Array
from synthcheck.results import Check
from synthcheck.results.plots import Plot, against
from synthcheck.summaries.base import gather, shared
from synthcheck.summaries.blas import one_blas_thread
from synthcheck.summaries.pairs.axes import Axis, Bins
from synthcheck.summaries.pairs.pair import Axes
from synthcheck.wording import counted, listed, quote

USUAL_SPLITS, MOST_COLUMNS = 80, 500
"""The splits are shared out among the columns, and each column that is screened gets at least 1."""
FEWEST_ROWS, MOST_ROWS, MOST_PRODUCTS = 250, 10_000, 4e9
"""The screen's rows on each side. They fall with the cube of the number of splits."""
FEWEST_IN_SPLIT = 10
MOST_VERIFIED, MOST_FINDINGS = 30, 3


@dataclass(frozen=True, eq=False)
class Split:
    """A feature cut in two. `mask` marks the lines of its axis that are on one side of the cut."""

    feature: int
    axes: Axes
    mask: Array

    def of(self, side: SampledSide, rows: int | None = None) -> Array:
        """Mark the rows of a sample that are on that side."""
        return np.asarray(self.mask[place_on(self.axes[0], side.columns[self.feature][:rows])])


@dataclass(frozen=True, eq=False)
class VerifiedTriple:
    """A triple's counts on all rows, and those that its pairs would give."""

    names: list[str]
    axes: list[Axes]
    counts: Array
    fitted: Array
    misplaced: float
    evidence: float


class Interaction(BaseCheck):
    """One check for each `finding` of a table, or a single one if it has none."""

    question = "Do three columns go together as real ones do?"
    asked = 0
    group = Group.DETECTION
    scored = False
    cause = Cause(
        "Three columns go together differently",
        "Use a generator that models more than pairs, or generate each group of rows separately.",
    )
    finding: VerifiedTriple | None = None

    @classmethod
    async def plan(cls, scope: Scope) -> Sequence[Self]:
        async def of_table(name: str) -> list[Self]:
            try:
                findings, _ = await _search(scope, name)
            except Undefined:
                findings = []  # `measure` gives the reason.
            checks = [cls(scope, name) for _ in findings]
            for check, finding in zip(checks, findings, strict=True):
                check.finding = finding
            return checks or [cls(scope, name)]

        by_table: list[list[Self]] = await gather(of_table(name) for name in scope.database.tables)
        return list(itertools.chain(*by_table))

    async def measure(self) -> Score:
        _, method = await _search(self.scope, self.table.name)
        misplaced = self.finding.misplaced if self.finding else 0.0
        return Score(1 - misplaced, explain=partial(_describe, self.finding, method))

    async def judge(self, context: Context) -> Check:
        check = await super().judge(context)
        return replace(check, columns=self.finding.names) if self.finding else check

    @classmethod
    def plots(cls, check: Check) -> Iterator[Plot]:
        match check.details:
            case {"where": where, "real": real, "synthetic": synthetic}:
                gist = against(synthetic, real)
                yield Plot.of_share(f"Share of rows where {where}", real, synthetic, gist)


@shared
async def _search(scope: Scope, table: str) -> tuple[list[VerifiedTriple], str]:
    """Screen a table's triples on a sample and verify the best. Also say how that was done."""
    samples = await comparable_samples(scope, table, Interaction.metric)
    axes = await gather(map(coarse_axes, samples.features, samples.real.columns, strict=True))
    each = max(USUAL_SPLITS // len(axes), 1)
    by_column = [
        [Split(at, pair, mask) for mask in _cuts(pair[0], place_on(pair[0], values))[:each]]
        for at, (pair, values) in enumerate(zip(axes, samples.real.columns, strict=True))
    ]
    varied = [some for some in by_column if some][:MOST_COLUMNS]
    if len(varied) < 3:
        raise Undefined("real", "There are fewer than three columns that vary enough to compare.")
    splits = [split for some in varied for split in some]
    owners = np.array([split.feature for split in splits])
    rows = int(np.clip(MOST_PRODUCTS / len(splits) ** 3, FEWEST_ROWS, MOST_ROWS))
    real, synthetic = (
        np.array([split.of(side, rows) for split in splits])
        for side in (samples.real, samples.synthetic)
    )
    with one_blas_thread():
        leads = triples.screen(real, synthetic, owners, MOST_VERIFIED)
    # The findings decide how many checks there are, so the level is set as if every kind ran.
    alpha = Context(checks=len(CATALOGUE) * len(scope.database.tables)).alpha
    bar = math.log(triples.triples_among(owners) / alpha)
    verified = await gather(_verify([splits[at] for at in lead], samples, bar) for lead in leads)
    findings: list[VerifiedTriple] = []
    for found in sorted(filter(None, verified), key=lambda found: -found.evidence):
        # Two shared columns usually mean the same fault, seen through a related third one.
        if all(len({*found.names} & {*other.names}) < 2 for other in findings):
            findings.append(found)
    method = (
        f"The triples of {counted(len(varied), 'column')} were screened on "
        f"{sample_in_words(samples, rows)}"
    )
    return findings[:MOST_FINDINGS], method


def _cuts(axis: Axis, lines: Array) -> list[Array]:
    """Give ways to cut an axis in two, the most even first: at each edge, or around one line."""
    places = np.arange(len(lines_of(axis)))
    rows = np.bincount(lines, minlength=len(places))
    if isinstance(axis, Bins):
        masks = [places <= at for at in places[:-2]]
        masks += [(places > 1) & (places < axis.size - 4)]  # The middle, for U-shaped links.
    else:
        masks = [places == at for at in places]
    distinct = {(mask ^ mask[rows.argmax()])[rows > 0].tobytes(): mask for mask in masks}
    smaller = [(min(rows @ mask, rows @ ~mask), mask) for mask in distinct.values()]
    return [mask for n, mask in sorted(smaller, key=lambda e: -e[0]) if n >= FEWEST_IN_SPLIT]


async def _verify(splits: list[Split], samples: Samples, bar: float) -> VerifiedTriple | None:
    """Test three splits on all rows. Their evidence must pass the bar, and their shift matter."""
    axes = [split.axes for split in splits]
    counts = await count_cells(axes)
    halves = [np.array([~split.mask, split.mask]) for split in splits]
    octants = pooled(counts, halves)
    shift = triples.shift(octants)
    agreeing = triples.moved(octants, shift)
    evidence = triples.evidence(octants, agreeing)
    if evidence <= bar or evidence <= bar * _design_effect(splits, samples, agreeing):
        return None
    # A changed pair can look three-way once columns are cut in two, so the full table decides.
    fitted = triples.fit_pairs(counts)
    explained = pooled(fitted, halves)
    left = float(((octants - explained)[1] * triples.SIGNS).mean())
    n, m = octants.sum(axis=(1, 2, 3))
    misplaced = float(4 * abs(left) * (1 / n + 1 / m))
    distance = np.abs(octants[0] / n - octants[1] / m).sum() / 2
    # Where the pairs make most of the difference, their own checks say it better.
    if left / shift < 0.25 or (misplaced < distance / 2 and not _is_confined(octants)):
        return None
    odds = np.sort([octants[0] * explained[1], octants[1] * explained[0]], axis=0)
    if misplaced < MISPLACED and not (odds[0] < HALVED * odds[1]).any():
        return None
    names = [samples.features[split.feature].name for split in splits]
    return VerifiedTriple(names, axes, counts, fitted, min(misplaced, 1.0), evidence)


def _is_confined(octants: Array) -> bool:
    """Tell whether two columns differ on one side of the third's cut, and hardly on the other."""
    for way in (1, 2, 3):
        halves = np.moveaxis(octants, way, 1)
        shares = halves / np.maximum(halves.sum(axis=(2, 3), keepdims=True), 1)
        distances = np.abs(shares[0] - shares[1]).sum(axis=(1, 2))
        if distances.min() < distances.max() / 4:
            return True
    return False


def _design_effect(splits: list[Split], samples: Samples, fitted: Array) -> float:
    """Give the factor by which rows that come in units make the test's variance larger."""
    effects = [1.0]
    for side, cells in zip((samples.real, samples.synthetic), fitted, strict=True):
        octant = tuple(split.of(side).astype(np.int64) for split in splits)
        influence = (triples.SIGNS / np.maximum(cells, 1))[octant]
        sampled = np.square(np.bincount(side.units, influence)).sum() / np.square(influence).sum()
        effects.append(1 + (sampled - 1) * side.total / len(side))  # A sample thins each unit.
    return max(effects)


async def _describe(finding: VerifiedTriple | None, method: str, context: Context) -> Check:
    if finding is None:
        return judged(
            "pass",
            "No three columns were found to differ, beyond their pairs, by more than chance and "
            f"by enough to matter. {method}.",
        )
    segments = await Segments.of(finding.axes, finding.counts, context.reveal)
    fitted = pooled(finding.fitted, [each.masks for each in segments.groups])
    excess, (real, synthetic) = segments.rows[1] - fitted[1], segments.shares
    # The example is a segment whose share differs, and for the most part not because of a pair.
    gap = np.sign(excess) * (synthetic - real) / (1 / segments.totals).sum()
    spread = np.sqrt(fitted.prod(axis=0) / np.maximum(fitted.sum(axis=0), 1) + 1)
    best = await segments.best(np.minimum(np.abs(excess), gap) / spread)
    message = (
        f"{listed(map(quote, finding.names))} go together differently, beyond what their pairs "
        f"explain. {f'{best[1]} ' if best else ''}{method}, and this one was counted on all rows."
    )
    details = {"misplaced": finding.misplaced} | (asdict(best[1]) if best else {})
    return judged("warn", message, finding.misplaced, details=details)
