"""What goes where on a result's page, and which picture each finding leads to."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from synthcheck.checks.base import Group
from synthcheck.checks.catalogue import class_of
from synthcheck.render.heatmaps import HeatMap, pair_map
from synthcheck.results import Check, Result
from synthcheck.results.charts import Distribution, Grid, Histogram, Picture
from synthcheck.results.result import Problem

PICTURED_FOR_AN_AREA = 3
ROWS_IN_VIEW = 5
MOST_FINDINGS = 1500
"""So many findings are listed, shared among the candidates, which keeps the page small."""
FEWEST_FINDINGS = 50


@dataclass(frozen=True)
class Figure:
    """A chart, its anchor on the page, and the checks that it illustrates.

    `axes` name the rows and columns of a grid, where those are not its check's two columns.
    """

    anchor: str
    chart: Distribution | Grid
    checks: list[Check]
    caption: str = ""
    axes: tuple[str, ...] = ()

    @classmethod
    def of_sequences(cls, anchor: str, picture: Picture, check: Check) -> "Figure":
        """Draw what a check of sequences measured."""
        chart = picture.grid or Distribution(check.table or "", "", Histogram(), picture.bars)
        return cls(anchor, chart, [check], picture.caption, ("one row", "the next row"))

    @property
    def findings(self) -> list[Check]:
        """Those of its checks that fail or warn, the failures first."""
        found = (check for check in self.checks if check.is_finding)
        return sorted(found, key=lambda check: check.status != "fail")

    @property
    def is_grid(self) -> bool:
        """Whether it shows two columns together."""
        return isinstance(self.chart, Grid)


@dataclass(frozen=True)
class Finding:
    """A line of the ranked list. `others` counts the further checks that give the same reason."""

    rank: int
    check: Check
    others: int
    figure: Figure | None
    target: str | None
    pictured: bool


class Outline:
    """A result, sorted into the sections of the page. Its anchors start with `prefix`."""

    def __init__(self, result: Result, prefix: str, candidates: int) -> None:
        self.result, self.prefix = result, prefix
        self.columns: list[Figure] = []
        self.relationships: list[tuple[Figure, HeatMap]] = []
        self.grids = [
            Figure(f"{prefix}-grid{number}", grid, [result.checks[grid.check]])
            for number, grid in enumerate(result.charts.grids)
        ]
        self.sequences = [
            Figure.of_sequences(f"{prefix}-sequences{number}", each, result.checks[each.check])
            for number, each in enumerate(result.charts.sequences)
        ]
        self._targets: dict[int, str] = {}
        self._place_distributions()
        self.pair_maps = self._place_pairs()
        self._rank(max(MOST_FINDINGS // candidates, FEWEST_FINDINGS))

    def _place_distributions(self) -> None:
        for number, chart in enumerate(self.result.charts.distributions):
            anchor = f"{self.prefix}-chart{number}"
            checks = [self.result.checks[place] for place in chart.checks]
            pairs = [check for check in checks if check.group == Group.INTERTABLE_TRENDS]
            own = [check for check in checks if check.group != Group.INTERTABLE_TRENDS]
            self._targets |= {id(check): anchor for check in pairs}
            if chart.parent is None:
                self.columns.append(Figure(anchor, chart, own))
            else:
                self.relationships.append((Figure(anchor, chart, own), pair_map(pairs, down=0)))

    def _place_pairs(self) -> list[tuple[str, str | None, HeatMap]]:
        by_table = defaultdict(list)
        for check in self.result.checks:
            if check.group == Group.COLUMN_PAIR_TRENDS:
                by_table[check.table].append(check)
        maps = []
        for number, (table, checks) in enumerate(by_table.items()):
            anchor = f"{self.prefix}-map{number}"
            self._targets |= {id(check): anchor for check in checks}
            maps.append((anchor, table, pair_map(checks, down=1)))
        return maps

    def _distinct(self) -> Iterable[list[Check]]:
        """Group the findings, worst first, where one broken column gives the same reason."""
        alike: dict[object, list[Check]] = {}
        for check in self.result.findings:
            unscorable = check.score == 0 and check.failed_rows is None and check.expected is None
            key = (check.status, check.table, check.message) if unscorable else id(check)
            alike.setdefault(key, []).append(check)
        return alike.values()

    def _rank(self, most: int) -> None:
        figures = [*self.columns, *(figure for figure, _ in self.relationships), *self.grids]
        figures += self.sequences
        figure_of = {id(check): figure for figure in figures for check in figure.checks}
        self.in_view: list[Finding] = []
        self.folded: list[Finding] = []
        self.unlisted = 0
        pictured, drawn, rows = Counter[str](), set(), 0
        for rank, (check, *others) in enumerate(self._distinct(), 1):
            figure = figure_of.get(id(check))
            target = figure.anchor if figure else self._targets.get(id(check))
            shown = check.failed_rows is None or class_of(check).picture == "distribution"
            figure = figure if figure and (figure.is_grid or figure.caption or shown) else None
            subject = (check.table, frozenset(check.columns)) if check.columns else rank
            is_pictured = pictured[check.area] < PICTURED_FOR_AN_AREA and (
                subject not in drawn or not pictured[check.area]
            )
            finding = Finding(rank, check, len(others), figure, target, is_pictured)
            if is_pictured:
                pictured[check.area] += 1
                drawn.add(subject)
            if is_pictured or rows < ROWS_IN_VIEW:
                self.in_view.append(finding)
                rows += not is_pictured
            elif rank <= most:
                self.folded.append(finding)
            else:
                self.unlisted += 1

    def checks_of(self, problem: Problem) -> list[Check]:
        """Give a problem's findings, and then its symptoms."""
        return [self.result.checks[at] for at in problem.findings + problem.symptoms]

    def worst(self, area: str) -> Finding | None:
        """Give an area's first finding."""
        return next((each for each in self.in_view if each.check.area == area), None)

    def checks(self, area: str) -> list[Check]:
        """Give an area's checks that were not waived, the findings first."""
        rest = (c for c in self.result.checks if not c.is_finding and not c.waived)
        return [check for check in (*self.result.findings, *rest) if check.area == area]

    def unchecked(self) -> dict[str, list[Check]]:
        """Group the checks that did not apply by their reason."""
        reasons = defaultdict(list)
        for check in self.result.checks:
            if check.status == "not_applicable" and not check.waived:
                reasons[check.message].append(check)
        return reasons
