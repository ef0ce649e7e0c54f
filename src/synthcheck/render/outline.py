"""What goes where on a result's page, and which picture each finding gets."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from synthcheck.checks.base import Group
from synthcheck.checks.catalogue import class_of, title_of
from synthcheck.render.heatmaps import HeatMap, pair_map
from synthcheck.render.phrases import worst_status
from synthcheck.results import Check, Result, Status
from synthcheck.results.charts import Distribution, Grid, Histogram, Picture
from synthcheck.results.plots import Plot, Row
from synthcheck.results.result import Problem

IN_VIEW = 3
"""So many findings of a problem are shown when it is unfolded, each with all its pictures."""
MOST_FINDINGS = 1500
"""So many findings are listed, shared among the candidates, which keeps the page small."""
FEWEST_FINDINGS = 150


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
    def of_sequences(cls, anchor: str, picture: Picture, check: Check) -> Figure:
        """Draw what a check of sequences measured."""
        chart = picture.grid or Distribution(check.table or "", "", Histogram(), picture.bars)
        return cls(anchor, chart, [check], picture.caption, ("The earlier row", "the later row"))

    @property
    def status(self) -> Status:
        """The worst status among its checks."""
        return worst_status(self.checks)

    @property
    def is_grid(self) -> bool:
        """Whether it shows two columns together."""
        return isinstance(self.chart, Grid)

    @property
    def is_empty(self) -> bool:
        """Whether there was nothing to draw."""
        chart = self.chart
        return isinstance(chart, Distribution) and not (chart.bars or chart.histogram.bars)


@dataclass
class ListedFinding:
    """A listed finding, and the further checks that give the very same reason."""

    anchor: str
    checks: list[Check]

    @property
    def check(self) -> Check:
        """The one whose message is shown."""
        return self.checks[0]


@dataclass
class ListedProblem:
    """A problem with those of its findings and symptoms that are listed."""

    anchor: str
    problem: Problem
    findings: list[ListedFinding] = field(default_factory=list)
    symptoms: list[ListedFinding] = field(default_factory=list)
    unlisted: int = 0


class Outline:
    """A result, sorted into the sections of the page. Its anchors start with `prefix`."""

    def __init__(self, result: Result, prefix: str, candidates: int) -> None:
        self.result, self.prefix = result, prefix
        checks, charts = result.checks, result.charts
        drawn = [
            Figure(f"{prefix}-chart{number}", chart, [checks[at] for at in chart.checks])
            for number, chart in enumerate(charts.distributions)
        ]
        self.relationships = [each for each in drawn if _parent(each) is not None]
        self.grids = [
            Figure(f"{prefix}-grid{number}", grid, [checks[grid.check]])
            for number, grid in enumerate(charts.grids)
        ]
        self.sequences = [
            Figure.of_sequences(f"{prefix}-sequences{number}", each, checks[each.check])
            for number, each in enumerate(charts.sequences)
        ]
        self._parents = {id(c): _parent(each) for each in self.relationships for c in each.checks}
        self._figures = {
            id(check): figure
            for figure in (*drawn, *self.grids, *self.sequences)
            for check in figure.checks
            if not figure.is_empty and (figure.is_grid or check.group != Group.INTERTABLE_TRENDS)
        }
        self.columns = self._column_cards()
        self._anchors: dict[int, str] = {}
        self.causes = list(self._causes(max(MOST_FINDINGS // candidates, FEWEST_FINDINGS)))

    def _column_cards(self) -> list[Figure]:
        """Give each column a card with every check that names it, also a key that has no chart."""
        about = defaultdict(list)
        for check in self.result.checks:
            for column in self._columns_of(check):
                about[column].append(check)
        charts = {
            f"{self.prefix}-chart{n}": c for n, c in enumerate(self.result.charts.distributions)
        }
        charts = {anchor: chart for anchor, chart in charts.items() if chart.parent is None}
        drawn = {(chart.table, chart.column) for chart in charts.values()}
        for number, column in enumerate(about):
            if column not in drawn:
                charts[f"{self.prefix}-column{number}"] = Distribution(*column, Histogram(), [])
        places = {name: place for place, name in enumerate(self.result.tables)}
        return [
            Figure(anchor, chart, about[chart.table, chart.column])
            for anchor, chart in sorted(charts.items(), key=lambda e: places.get(e[1].table, 0))
        ]

    def _columns_of(self, check: Check) -> Iterator[tuple[str, str]]:
        """Give the table and name of a check's columns. Those of other tables have it in front."""
        for name in check.columns:
            others = (t for t in self.result.tables if t != check.table) if "." in name else ()
            table = next((t for t in others if name.startswith(f"{t}.")), None)
            yield (table, name[len(table) + 1 :]) if table else (check.table or "", name)

    def _causes(self, most: int) -> Iterator[ListedProblem]:
        checks, worst = self.result.checks, {id(check) for check in self.result.findings[:most]}
        for number, problem in enumerate(self.result.problems, 1):
            cause = ListedProblem(f"{self.prefix}-problem{number}", problem)
            for places, listed in (
                (problem.findings, cause.findings),
                (problem.symptoms, cause.symptoms),
            ):
                alike: dict[object, ListedFinding] = {}
                for at in sorted(places, key=lambda at: checks[at].status != "fail"):
                    check, key = checks[at], _reason(checks[at]) or at
                    if key not in alike and id(check) not in worst and cause.findings:
                        cause.unlisted += 1
                        continue
                    if key not in alike:
                        alike[key] = ListedFinding(f"{self.prefix}-finding{at}", [])
                        listed.append(alike[key])
                    alike[key].checks.append(check)
                    self._anchors[id(check)] = alike[key].anchor
            yield cause

    def anchor(self, check: Check) -> str | None:
        """Give the place of a finding, if it is listed."""
        return self._anchors.get(id(check))

    def figure(self, check: Check) -> Figure | None:
        """Give the chart of a check's subject."""
        return self._figures.get(id(check))

    def is_pictured(self, check: Check) -> bool:
        """Tell whether the chart of a check's subject shows what its message says."""
        if (figure := self.figure(check)) is None:
            return False
        if figure.is_grid or figure.caption or class_of(check).picture == "distribution":
            return True
        return check.area == "quality" and check.failed_rows is None and not self.plots(check)

    def plots(self, check: Check) -> list[Plot]:
        """Give a check's own plots, or else one of the share of rows that it blames."""
        if own := list(class_of(check).plots(check)):
            return own
        size = self.result.tables.get(check.table or "")
        rows = check.details.get("rows", size.synthetic_rows if size else 0)
        if not (check.is_finding and check.failed_rows and check.failed_rows <= rows):
            return []
        share, fresh = check.failed_rows / rows, None
        if check.expected is not None and abs(share + (check.score or 0) - 1) < 1e-6:
            fresh = 1 - check.expected
        sides = "Fresh real data", "Synthetic"
        return [Plot("Share of rows at fault", [Row("", fresh, share, marked=True)], sides=sides)]

    def names(self, checks: Iterable[Check]) -> list[str]:
        """Give the names by which a search finds some checks: tables, columns, and both joined."""
        names: list[str | None] = []
        for check in checks:
            names += check.table, self._parents.get(id(check))
            for table, column in self._columns_of(check):
                names += table, column, f"{table}.{column}"
        return list(dict.fromkeys(filter(None, names)))

    def leads(self, checks: Iterable[Check]) -> dict[str, tuple[Status, str | None]]:
        """Give the title of each kind of finding among some checks, with the worst one's place."""
        found = sorted((c for c in checks if c.is_finding), key=_order)
        leads: dict[str, tuple[Status, str | None]] = {}
        for check in found:
            leads.setdefault(check.cause or title_of(check), (check.status, self.anchor(check)))
        return leads

    def checks(self, area: str) -> list[Check]:
        """Give an area's checks that ran, the findings first."""
        ran = (c for c in self.result.checks if c.area == area and c.status != "not_applicable")
        return sorted(ran, key=_order)

    def pair_maps(self) -> list[tuple[str | None, HeatMap]]:
        """Lay out the pairs of each table."""
        by_table = defaultdict(list)
        for check in self.result.checks:
            if check.group == Group.COLUMN_PAIR_TRENDS:
                by_table[check.table].append(check)
        return [(table, pair_map(checks, down=1)) for table, checks in by_table.items()]

    @staticmethod
    def own_and_pairs(relationship: Figure) -> tuple[list[Check], HeatMap]:
        """Give a relationship's checks of keys and counts, and lay out those of pairs across it."""
        checks, across = relationship.checks, Group.INTERTABLE_TRENDS
        own = [check for check in checks if check.group != across]
        return own, pair_map((check for check in checks if check.group == across), down=0)

    def kinds(self) -> list[list[Check]]:
        """Group the checks by their metric."""
        by_metric = defaultdict(list)
        for check in self.result.checks:
            by_metric[check.area, check.metric].append(check)
        return list(by_metric.values())

    def unchecked(self) -> dict[str, list[Check]]:
        """Group the checks that did not apply by their reason."""
        reasons = defaultdict(list)
        for check in self.result.checks:
            if check.status == "not_applicable" and not check.waived:
                reasons[check.message].append(check)
        return reasons

    def of_table(self, name: str) -> list[Check]:
        """Give the checks of a table, without those of its relationships."""
        return [c for c in self.result.checks if c.table == name and id(c) not in self._parents]

    @property
    def links(self) -> list[tuple[str, str]]:
        """The parent and the child table of each relationship."""
        charts = self.result.charts.distributions
        return [(chart.parent, chart.table) for chart in charts if chart.parent is not None]


def _parent(figure: Figure) -> str | None:
    return figure.chart.parent if isinstance(figure.chart, Distribution) else None


def _order(check: Check) -> tuple[bool, bool, float]:
    return not check.is_finding, check.status != "fail", -check.severity


def _reason(check: Check) -> tuple[Status, str | None, str] | None:
    """Give what a check shares with others, if one broken column leaves them all unscored."""
    unscorable = check.score == 0 and check.failed_rows is None and not check.details
    return (check.status, check.table, check.message) if unscorable else None
