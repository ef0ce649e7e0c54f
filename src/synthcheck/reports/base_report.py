"""SDMetrics' report interface, once for every variant."""

import datetime as dt
import math
import time
import warnings
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar, Self

from synthcheck.checks import catalogue
from synthcheck.checks.base import BaseCheck, Group, Scope, group_score
from synthcheck.checks.score import mean
from synthcheck.checks.validity.structure import type_changes
from synthcheck.dataset.binding import bind
from synthcheck.dataset.database import Database
from synthcheck.engine import run
from synthcheck.errors import InputError, VisualizationUnavailableError
from synthcheck.metadata import parse_metadata
from synthcheck.output import PathLike, write_text
from synthcheck.reports.details import HEADINGS, RELATIONAL, Row, details_frame, details_row
from synthcheck.results.storage import FORMAT_VERSION, dumps, read_saved, refuse_input, restore
from synthcheck.sources.opening import input_files, is_database, open_database
from synthcheck.version import __version__
from synthcheck.wording import listed, percent, printable, quote

THRESHOLDS = ("real_correlation_threshold", "real_association_threshold")
SETTINGS = ("num_rows_subsample", *THRESHOLDS)


@dataclass
class _Content:
    """All that a generated report holds, and saves. It has names and scores, and no cell."""

    report: str
    info: dict[str, Any]
    settings: dict[str, Any] = field(default_factory=dict)
    tables: list[str] = field(default_factory=list)
    scores: dict[str, float | None] = field(default_factory=dict)
    details: dict[str, list[Row]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class BaseReport:
    """A set of properties with an overall score.

    `num_rows_subsample` is accepted, and all rows are used. `notes` name the columns and tables
    that only one side has, changed types that lower the score, and whatever was assumed.
    """

    _area: ClassVar[str]
    _properties: ClassVar[tuple[Group, ...]]
    _one_table: ClassVar[bool] = False
    """Whether the details omit the table, as in SDMetrics' older single-table reports."""
    _always_relational: ClassVar[bool] = False
    """Whether properties of relationships are listed even for a single table."""

    def __init__(self) -> None:
        self.num_rows_subsample: int | None = 50_000
        self.is_generated = False
        self._inputs: tuple[str, ...] = ()
        info = {"report_type": type(self).__name__, "generated_date": None}
        self._content = _Content(self._kind(), info | {"sdmetrics_version": __version__})

    @classmethod
    def _kind(cls) -> str:
        base = next(c for c in cls.__mro__ if c.__module__.startswith("synthcheck."))
        return f"{base.__module__.rpartition('.')[0]}.{base.__name__}"

    def _thresholds(self) -> dict[str, Any]:
        return {}

    def generate(
        self,
        real_data: Any,
        synthetic_data: Any,
        metadata: Any = None,
        constraints: Any = None,
        verbose: bool = True,
    ) -> None:
        """Score the synthetic data. Each side is a table, a dict of tables, a file or a folder."""
        started = time.perf_counter()
        described = None if metadata is None else parse_metadata(metadata)
        named = is_database(real_data) and is_database(synthetic_data)
        if constraints is not None and not isinstance(constraints, list):
            raise InputError("constraints must be a list of dicts.")
        thresholds = self._thresholds()
        declared = tuple(constraints or ()) if Group.CONSTRAINT_VALIDITY in self._properties else ()

        async def work() -> tuple[Database, list[BaseCheck], list[str]]:
            real = open_database(real_data, "real")
            synthetic = open_database(synthetic_data, "synthetic")
            database = await bind(real, synthetic, described, named=named)
            scope = Scope(database, (self._area,), constraints=declared, **thresholds)
            checks = await catalogue.measure(scope, self._properties)
            mismatches = database.mismatches()
            if Group.DATA_STRUCTURE in self._properties:
                columns = (c for t in database.tables.values() for c in t.columns.values())
                mismatches += [
                    f"The synthetic table {quote(each.column.table)} has {each.synthetic} in the "
                    f"column {quote(each.column.name)}, where the real one has {each.real}."
                    for each in await type_changes(columns)
                ]
            return database, checks, mismatches

        database, checks, mismatches = run(work())
        content, tables = self._content, database.tables
        relational = self._always_relational or len(tables) > 1 or database.metadata.relationships
        groups = [group for group in self._properties if relational or group not in RELATIONAL]
        content.tables, content.notes = list(tables), database.notes + mismatches
        content.scores = {group.value: group_score(checks, group) for group in groups}
        content.details = {
            g.value: [details_row(c) for c in checks if c.group is g] for g in groups
        }
        content.info["generated_date"] = dt.date.today().isoformat()
        if database.metadata.named:
            content.info["num_tables"] = len(tables)
        for side in ("real", "synthetic"):
            rows = {name: getattr(table, f"{side}_rows") for name, table in tables.items()}
            content.info[f"num_rows_{side}_data"] = (
                rows if database.metadata.named else sum(rows.values())
            )
        content.info["generation_time"] = time.perf_counter() - started
        self.is_generated, self._inputs = True, input_files([real_data, synthetic_data], [metadata])
        for mismatch in mismatches:
            warnings.warn(mismatch, stacklevel=2)
        if verbose:
            print(self._summary())

    def _summary(self) -> str:
        def shown(score: float) -> str:
            return "not applicable" if math.isnan(score) else percent(score, 2)

        lines = [f"{name} Score: {shown(score)}" for name, score in self._scores().items()]
        lines += ["", f"Overall Score (Average): {shown(self.get_score())}", *self.notes]
        return "\n".join(map(printable, lines))

    @property
    def notes(self) -> list[str]:
        """What was assumed, and what only one side has."""
        return list(self._content.notes)

    def _scores(self) -> dict[str, float]:
        if not self.is_generated:
            raise InputError("The report has no results yet. Call generate first.")
        return {name: math.nan if s is None else s for name, s in self._content.scores.items()}

    def get_score(self) -> float:
        """Give the mean of the properties that apply."""
        return mean(self._scores().values())

    def get_properties(self) -> Any:
        """Give a pandas frame with each property's score."""
        import pandas as pd

        scores = self._scores()
        return pd.DataFrame({"Property": list(scores), "Score": list(scores.values())})

    def _check_names(self, property_name: str, table_name: str | None) -> None:
        if property_name not in self._scores():
            raise InputError(
                f"There is no property {quote(property_name)}. "
                f"This report has {listed(map(quote, self._scores()))}."
            )
        if table_name is not None and table_name not in self._content.tables:
            raise InputError(
                f"There is no table {quote(table_name)}. "
                f"This report has {listed(map(quote, self._content.tables), 8)}."
            )

    def get_details(self, property_name: str, table_name: str | None = None) -> Any:
        """Give a pandas frame with a row for each check of a property, or those of one table."""
        self._check_names(property_name, table_name)
        headings = [
            h for h in HEADINGS[Group(property_name)] if h != "Table" or not self._one_table
        ]
        return details_frame(self._content.details[property_name], headings, table_name)

    def get_visualization(self, property_name: str, table_name: str | None = None) -> Any:
        """Give a Plotly figure of a property's scores for one table, which needs no name if alone.

        Data Structure has one figure for all tables, and takes no name.
        """
        from synthcheck.reports.figures import property_figure

        self._check_names(property_name, table_name)
        rows, tables = self._content.details[property_name], self._content.tables
        is_structure = property_name == Group.DATA_STRUCTURE
        if property_name == Group.CONSTRAINT_VALIDITY or (is_structure and self._one_table):
            raise VisualizationUnavailableError(f"{property_name} has no figure. Use get_details.")
        if is_structure and table_name is not None:
            raise VisualizationUnavailableError(
                "Data Structure has one figure for all tables. Leave out table_name."
            )
        if table_name is not None:
            places = ("Table", "Parent Table", "Child Table")
            rows = [row for row in rows if table_name in map(row.get, places)]
        elif len(tables) > 1 and not is_structure:
            raise InputError(f"Pass a table_name: one of {listed(map(quote, tables), 8)}.")
        return property_figure(property_name, rows)

    def get_info(self) -> dict[str, Any]:
        """Give the report's type, date, sizes and running time. The version is synthcheck's."""
        return dict(self._content.info)

    def save(self, filepath: PathLike) -> None:
        """Write the report as versioned JSON. It does not replace a file that it was made from."""
        refuse_input(filepath, self._inputs)
        self._content.settings = {
            name: getattr(self, name) for name in SETTINGS if hasattr(self, name)
        }
        write_text(filepath, dumps({"format_version": FORMAT_VERSION} | asdict(self._content)))

    @classmethod
    def load(cls, filepath: PathLike) -> Self:
        """Read a report that `save` wrote."""
        content = restore(read_saved(filepath, "report"), _Content, filepath, "report")
        if content.report.rpartition(".")[2] != cls._kind().rpartition(".")[2] or not set(
            content.scores
        ) <= set(cls._properties):
            raise InputError(
                f"{filepath} holds a {printable(content.report)}. Load it with that class."
            )
        report = cls()
        report._content, report.is_generated = content, bool(content.scores)
        vars(report).update(
            {name: content.settings[name] for name in SETTINGS if name in content.settings}
        )
        return report
