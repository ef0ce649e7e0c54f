"""The list of checks. A module is imported only when its area runs."""

import itertools
from collections.abc import Collection
from functools import cache
from pkgutil import resolve_name

from synthcheck.checks.base import BaseCheck, Group, Scope
from synthcheck.results import AREAS, Check
from synthcheck.summaries.base import gather

CATALOGUE = (
    "validity.boundaries:BoundaryAdherence",
    "validity.datetime_format:DatetimeFormatAdherence",
    "validity.categories:CategoryAdherence",
    "validity.key_uniqueness:KeyUniqueness",
    "validity.regex_format:RegexFormatAdherence",
    "validity.missing_cells:MissingCells",
    "validity.structure:TableStructure",
    "validity.references:ReferentialIntegrity",
    "validity.child_counts:CardinalityBoundaryAdherence",
    "validity.constraints:ConstraintAdherence",
    "quality.distribution:KSComplement",
    "quality.shares:TVComplement",
    "quality.missing_values:MissingValueSimilarity",
    "quality.calendar:CalendarPattern",
    "quality.pairs.correlation:CorrelationSimilarity",
    "quality.pairs.contingency:ContingencySimilarity",
    "quality.cardinality:CardinalityShapeSimilarity",
    "quality.overall:OverallQuality",
    "quality.sample_size:SampleSize",
    "quality.repeated_rows:RepeatedRows",
    "quality.constant_column:ConstantColumn",
    "quality.value_repeats:ValueRepeats",
    "quality.text_length:TextLength",
    "quality.text_form:TextForm",
    "quality.sequences.lengths:SequenceLength",
    "quality.sequences.gaps:SequenceGaps",
    "quality.sequences.first_values:FirstValues",
    "quality.sequences.transitions:CategoryTransitions",
    "quality.sequences.autocorrelation:Autocorrelation",
    "rules.base:DeclaredConstraint",
    "rules.dependencies:DependencyRule",
    "rules.missing:MissingRule",
    "rules.orders:OrderRule",
    "rules.formulas:FormulaRule",
    "rules.curves:CurveRule",
    "rules.durations:DurationRule",
    "rules.bounds:BoundRule",
    "rules.families:ChildCountRule",
    "rules.families:ChildTotalRule",
    "rules.families:ParentOrderRule",
    "rules.whole_numbers:WholeNumberRule",
    "rules.steps:StepRule",
    "rules.steps:TimeOfDayRule",
    "rules.sequences.constant:ConstantRule",
    "rules.sequences.monotonic:MonotonicRule",
    "rules.sequences.running_total:RunningTotalRule",
    "rules.sequences.unique_times:UniqueTimeRule",
    "rules.sequences.final_state:FinalStateRule",
    "privacy.exact_copies:ExactCopies",
    "privacy.near_copies:NearCopies",
    "privacy.isolated_rows:IsolatedRowCopies",
    "privacy.copied_columns:CopiedColumns",
    "privacy.histories:CopiedHistories",
    "privacy.histories:CopiedFamilies",
    "privacy.identifiers:IdentifierReuse",
    "privacy.attacks.singling_out:SinglingOut",
    "privacy.attacks.linkability:Linkability",
    "privacy.attacks.membership:Membership",
    "privacy.attacks.inference:AttributeInference",
    "utility.detection:Detection",
    "utility.interaction:Interaction",
    "utility.prediction:Prediction",
    "utility.regression:Regression",
    "utility.subgroups:Subgroup",
)


@cache
def classes(areas: tuple[str, ...] = AREAS) -> list[type[BaseCheck]]:
    """Give the check classes of some areas."""
    entries = (entry for entry in CATALOGUE if entry.partition(".")[0] in areas)
    return [resolve_name(f"synthcheck.checks.{entry}") for entry in entries]


def class_of(check: Check) -> type[BaseCheck]:
    """Give the class behind a result's check, or the base class if this release has none."""
    return next((c for c in classes((check.area,)) if c.metric == check.metric), BaseCheck)


def title_of(check: Check) -> str:
    """Name the kind of a finding in plain words."""
    return check.cause or class_of(check).cause.title or check.metric


async def measure(scope: Scope, groups: Collection[Group] = tuple(Group)) -> list[BaseCheck]:
    """Plan and measure every check that applies, and list them by group and subject."""

    async def run(kind: type[BaseCheck]) -> list[BaseCheck]:
        checks = [check for check in await kind.plan(scope) if check.group in groups]
        for check, score in zip(checks, await kind.measure_all(checks), strict=True):
            check.record(score)
        return checks

    by_class = await gather(run(k) for k in classes(scope.areas) if k.scored or scope.thorough)
    rank = {group: place for place, group in enumerate(Group)}
    return sorted(itertools.chain(*by_class), key=lambda check: (rank[check.group], check.place))


def asked_columns(check: Check) -> list[str]:
    """Give the columns that say what a check was asked, which are the same in every run."""
    return check.columns[: class_of(check).asked]
