"""Tables whose synthetic rows a classifier can tell from the real ones."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import asdict, replace
from statistics import NormalDist

import numpy as np

from synthcheck.checks.base import Group, TableCheck
from synthcheck.checks.score import Cause, Context, Score, Undefined, judged
from synthcheck.checks.significance import Z95, log_likelihood_ratio, matters
from synthcheck.checks.utility.classifier import Classifier
from synthcheck.checks.utility.comparable import comparable_samples, sample_in_words
from synthcheck.checks.utility.samples import SAMPLE_ROWS, Samples
from synthcheck.checks.utility.segments import Segment, Segments, coarse_axes, count_cells
from synthcheck.results import Check
from synthcheck.results.plots import Plot, Row
from synthcheck.summaries.base import gather
from synthcheck.summaries.pairs.pair import Axes
from synthcheck.wording import listed, percent, quote

MATERIAL_AUC = 0.6
MOST_ROWS, WIDE_ROWS, MOST_CELLS = SAMPLE_ROWS, 1000, 400_000
"""The rows of each side to fit to. A wide table gives fewer, down to `WIDE_ROWS`."""
MOST_SEGMENTS = 3


class Detection(TableCheck):
    question = "Can a program tell synthetic rows from real ones?"
    asked, least_change = 0, 0.1
    group = Group.DETECTION
    scored = False
    cause = Cause(
        "Synthetic rows can be told from real ones",
        "Compare the named columns on both sides, alone and together, and model them more closely.",
    )
    telling: tuple[str, ...] = ()

    async def measure(self) -> Score:
        samples = await comparable_samples(self.scope, self.table.name, self.metric)
        most = int(np.clip(MOST_CELLS // len(samples.features), WIDE_ROWS, MOST_ROWS))
        classifier = Classifier(samples, most)
        auc, error = classifier.auc, classifier.error
        if math.isinf(error):
            raise Undefined("neither", "Too few different rows to train a classifier and test it.")

        async def explain(context: Context) -> Check:
            low, high = max(auc - Z95 * error, 0.0), min(auc + Z95 * error, 1.0)
            details = {"auc": auc, "interval": [low, high]}
            figures = (
                f"Its AUC is {auc:.2f} (95% interval {low:.2f} to {high:.2f}; 0.5 is guessing), "
                f"on {sample_in_words(samples, most)}."
            )
            if auc - 0.5 <= -NormalDist().inv_cdf(context.alpha) * error:
                allowing = ", allowing for the number of checks" if low > 0.5 else ""
                lead = f"A classifier did not tell the two sides apart beyond chance{allowing}."
                return judged("pass", f"{lead} {figures}", details=details)
            if auc < MATERIAL_AUC:
                lead = "A classifier tells synthetic rows from real ones, but too rarely to matter."
                return judged("pass", f"{lead} {figures}", details=details)
            telling = classifier.telling_columns()
            self.telling = tuple(samples.features[at].name for at in telling)
            segments = await _segments(samples, telling, context)
            by = f", mostly by {listed(map(quote, self.telling))}" if telling else ""
            lead = f"A classifier tells synthetic rows from real ones{by}."
            message = " ".join([lead, figures, *map(str, segments)])
            details["segments"] = list(map(asdict, segments))
            return judged("warn", message, 2 * auc - 1, details=details)

        return Score(min(2 - 2 * auc, 1.0), explain=explain)

    async def judge(self, context: Context) -> Check:
        return replace(await super().judge(context), columns=list(self.telling))

    @classmethod
    def plots(cls, check: Check) -> Iterator[Plot]:
        if (auc := check.details.get("auc")) is None:
            return
        yield Plot(
            "How well a classifier picks out synthetic rows (AUC)",
            [Row("", None, auc, check.is_finding, None, check.details["interval"])],
            f"picked out {percent(auc, 0)} of the time, where guessing gets 50%",
            marks={0.5: "guessing", 1: "always right"},
        )
        if segments := check.details.get("segments"):
            rows = [Row(each["where"], each["real"], each["synthetic"]) for each in segments]
            yield Plot("Where the sides differ most: share of rows", rows)


async def _segments(samples: Samples, telling: list[int], context: Context) -> list[Segment]:
    """Give the segments of one or two of these columns whose shares differ most clearly."""
    axes = await gather(coarse_axes(samples.features[i], samples.real.columns[i]) for i in telling)
    subsets = [some for size in (1, 2) for some in itertools.combinations(range(len(axes)), size)]
    found = await gather(_clearest([axes[at] for at in some], context) for some in subsets)
    best = {some: each for some, each in zip(subsets, found, strict=True) if each}
    # A pair is worth its words only if it says clearly more than its columns do alone.
    kept = [
        (evidence, segment)
        for some, (evidence, segment) in best.items()
        if len(some) == 1 or evidence > 1.5 * sum(best.get((at,), (0,))[0] for at in some)
    ]
    return [segment for _, segment in sorted(kept, key=lambda each: -each[0])[:MOST_SEGMENTS]]


async def _clearest(axes: list[Axes], context: Context) -> tuple[float, Segment] | None:
    segments = await Segments.of(axes, await count_cells(axes), context.reveal)
    (real, synthetic), (n, m) = segments.rows, segments.totals
    evidence = log_likelihood_ratio(real, synthetic, n, m)
    clear = evidence > math.log(2 * max(evidence.size, 1) / context.alpha)
    return await segments.best(evidence * (clear & matters(*segments.shares)))
