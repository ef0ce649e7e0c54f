"""Matching the tables and columns of each side to one another and to the metadata."""

from dataclasses import replace
from typing import Any

from synthcheck.columns.table import ABSENT, MemoryTable, Table
from synthcheck.dataset.database import Database, MatchedColumn, MatchedTable
from synthcheck.dataset.declared import with_declared_keys
from synthcheck.dataset.infer import by_dtype, infer_table
from synthcheck.dataset.names import comparable_fields, match_names, named_fields
from synthcheck.dataset.owners import mark_owners
from synthcheck.dataset.relationships import infer_relationships
from synthcheck.dataset.resolve import Markers
from synthcheck.dataset.sequences import infer_sequences
from synthcheck.errors import InputError, MetadataError
from synthcheck.metadata import ColumnSpec, Metadata, TableSpec, parse_metadata
from synthcheck.sources.opening import is_database, open_database
from synthcheck.summaries.base import gather, shared
from synthcheck.summaries.counts.nulls import height
from synthcheck.wording import counted, listed, quote, suggestion


@shared
async def infer_metadata(
    tables: tuple[tuple[str, Table], ...], markers: Markers
) -> tuple[Metadata, list[str]]:
    """Describe the real tables, and say what was assumed."""
    names = [name for name, _ in tables]
    fields = {name: comparable_fields(table) for name, table in tables}
    specs = await gather(infer_table(columns, markers) for columns in fields.values())
    metadata, declared = with_declared_keys(dict(zip(names, specs, strict=True)), dict(tables))
    metadata, notes = await infer_relationships(metadata, fields, markers)
    metadata, sequences = await infer_sequences(metadata, fields, markers)
    types = [_assumed_types(name, spec) for name, spec in metadata.tables.items()]
    return metadata, types + declared + notes + sequences


def _assumed_types(table: str, spec: TableSpec) -> str:
    by_type: dict[str, list[str]] = {}
    for name, column in spec.columns.items():
        label = "primary key" if (name,) == spec.primary_key else column.sdtype
        by_type.setdefault(label, []).append(str(name) or "the unnamed column")
    kinds = "; ".join(f"{label}: {listed(names, 12)}" for label, names in by_type.items())
    return f"Assumed for {table}, with no metadata given: {kinds}."


async def bind(
    real: dict[str, Table],
    synthetic: dict[str, Table],
    metadata: Metadata | None,
    markers: Markers = None,
    named: bool = True,
    holdout: dict[str, Table] | None = None,
) -> Database:
    """Match tables and columns. Unless `named`, the names of lone tables need not agree."""
    notes: list[str] = []
    real, synthetic = _with_indexes(real, synthetic, named), _with_indexes(synthetic, real, named)
    holdout = holdout and _with_indexes(holdout, real, named=False)
    inferred = metadata is None
    if metadata is None:
        metadata, assumed = await infer_metadata(tuple(real.items()), markers)
        notes += assumed
    elif not metadata.named and len(real) == 1:
        metadata = Metadata(dict(zip(real, metadata.tables.values(), strict=True)), named=False)
    wanted = list(metadata.tables)
    real_of, unlisted = _match_tables(wanted, real, named)
    synthetic_of, extra = _match_tables(wanted, synthetic, named)
    holdout_of, _ = _match_tables(wanted, holdout or {}, named=False)
    if holdout and not holdout_of:
        raise InputError(f"The holdout has none of the tables {listed(map(quote, wanted), 8)}.")
    for name in wanted:
        if name not in real_of:
            raise MetadataError(
                f"The metadata describes the table {quote(name)}, but the real data has "
                f"{listed(map(quote, real), 8)}. Pass a dict or a folder with a table of that name."
            )
    if unlisted:
        notes.append(f"Not checked, as the metadata omits them: {listed(map(quote, unlisted), 8)}.")
    tables = await gather(
        _bind_table(name, spec, real_of[name], synthetic_of.get(name), markers, notes)
        for name, spec in metadata.tables.items()
    )
    for table in tables:
        # Without a header, the real names are a row of private data, which checks would print.
        same_width = len(table.real.names) == len(table.synthetic.names)
        if inferred and table.real.untyped and same_width and table.disjoint:
            raise InputError(f"{table.disjoint} Give both sides the same column names.")
    tables = [_with_holdout(table, holdout_of.get(table.name), notes) for table in tables]
    mark_owners({table.name: table for table in tables}, metadata)
    extra = [name for name in extra if name not in unlisted]
    return Database(
        {table.name: table for table in tables}, metadata, tuple(extra), notes, inferred
    )


def _with_indexes(side: dict[str, Table], other: dict[str, Table], named: bool) -> dict[str, Table]:
    """Take a frame's named index for a column where the other side has such a column."""
    matched, _ = _match_tables(list(side), other, named)
    return side | {name: side[name].with_index(table.names) for name, table in matched.items()}


def _match_tables(
    wanted: list[str], tables: dict[str, Table], named: bool
) -> tuple[dict[str, Table], list[str]]:
    offered = list(tables)
    places = match_names(wanted, offered)
    if len(wanted) == len(offered) == 1 and not named:
        places = {wanted[0]: 0}
    left = [name for position, name in enumerate(offered) if position not in places.values()]
    return {name: tables[offered[places[name]]] for name in wanted if name in places}, left


async def _bind_table(
    name: str,
    spec: TableSpec,
    real: Table,
    synthetic: Table | None,
    markers: Markers,
    notes: list[str],
) -> MatchedTable:
    synthetic = synthetic or MemoryTable((), [].__getitem__, 0, "the synthetic data")
    stored, offered = list(named_fields(real).items()), list(named_fields(synthetic).items())
    places = match_names(list(spec.columns), [own for own, _ in stored])
    for column in spec.columns:
        if column not in places:
            raise MetadataError(
                f"The metadata lists the column {quote(column)}, which {real.label} lacks."
                + (suggestion(column, real.names) or " Remove it from the metadata.")
            )
    described = set(places.values())
    reals = {column: stored[places[column]][1] for column in spec.columns}
    reals |= dict(pair for position, pair in enumerate(stored) if position not in described)
    found = match_names(list(reals), [own for own, _ in offered])
    synthetics = {column: synthetic.field(found.get(column, ABSENT)) for column in reals}
    real_rows, synthetic_rows = await gather(map(height, (real, synthetic)))
    nested = [column for column, stored_as in reals.items() if real.is_nested(stored_as.position)]
    skipped = set(nested) - {n for key in spec.keys for n in key}
    columns = {
        column: MatchedColumn(
            name,
            column,
            spec.columns.get(column, ColumnSpec("unknown")),
            stored_as,
            synthetics[column],
            markers,
        )
        for column, stored_as in reals.items()
        if column not in skipped
    }
    unlisted = [column for column in columns if column not in spec.columns]
    notes += real.notes + synthetic.notes
    if nested:
        notes.append(f"Skipped in {name}, as nested or binary: {listed(map(quote, nested), 8)}.")
    if unlisted:
        notes.append(
            f"The metadata omits {counted(len(unlisted), 'column')} of {name}, whose values were "
            f"not checked: {listed(map(quote, unlisted), 8)}."
        )
    matched = set(found.values())
    extra = tuple(own for position, (own, _) in enumerate(offered) if position not in matched)
    return MatchedTable(name, spec, real, synthetic, columns, extra, real_rows, synthetic_rows)


def _with_holdout(table: MatchedTable, holdout: Table | None, notes: list[str]) -> MatchedTable:
    if holdout is None:
        return table
    found = match_names(list(table.columns), list(named_fields(holdout)))
    if lacking := [name for name in table.columns if name not in found]:
        raise InputError(
            f"{holdout.label} lacks {listed(map(quote, lacking), 8)}. "
            "A holdout is real data with the same columns."
        )
    notes += holdout.notes
    columns = {n: replace(c, holdout=holdout.field(found[n])) for n, c in table.columns.items()}
    return replace(table, columns=columns, holdout=holdout)


async def open_tables(real_data: Any, synthetic_data: Any, metadata: Any) -> Database:
    """Match up the data of a table metric. Without metadata, a column's dtype gives its sdtype."""
    real, synthetic = open_database(real_data, "real"), open_database(synthetic_data, "synthetic")
    named = is_database(real_data) and is_database(synthetic_data)
    return await bind(real, synthetic, await described_or_by_dtype(real, metadata), named=named)


async def described_or_by_dtype(real: dict[str, Table], metadata: Any) -> Metadata:
    """Parse the metadata, or without any describe the real tables by their dtypes."""
    if metadata is not None:
        return parse_metadata(metadata)
    return Metadata(dict(zip(real, await gather(map(by_dtype, real.values())), strict=True)))
