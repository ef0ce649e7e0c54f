"""Reading columns that are to be compared, so that they hold values of one type.

The first column leads: it is the real one, or a parent key.
"""

from synthcheck.columns.column import Kind
from synthcheck.columns.table import Fields
from synthcheck.dataset.common import Markers, Resolved, comparable, flat_kinds, for_parsing
from synthcheck.dataset.continuous import as_continuous
from synthcheck.dataset.discrete import KEY, as_discrete, as_key, as_link
from synthcheck.dataset.invalid_cells import likely_cause
from synthcheck.errors import InputError
from synthcheck.metadata import ColumnSpec
from synthcheck.summaries.counts.nulls import CountNulls
from synthcheck.summaries.rows.predicates import IsInvalid
from synthcheck.summaries.rows.violations import FindViolations

__all__ = [
    "KEY",
    "Markers",
    "Resolved",
    "as_continuous",
    "as_discrete",
    "as_key",
    "as_link",
    "comparable",
    "flat_kinds",
    "for_parsing",
    "resolve_types",
]


async def resolve_types(stored: Fields, spec: ColumnSpec, markers: Markers) -> Resolved:
    """Read columns as their sdtype says."""
    if not spec.continuous:
        return await as_discrete(stored, spec, markers)
    numeric = spec.sdtype == "numerical"
    kind: Kind = "number" if numeric else "datetime"
    resolved = await as_continuous(stored, kind, spec.datetime_format, markers)
    real = resolved.fields[0]
    parsed = real.parse_options.text_format or real.parse_options.kind
    if parsed and (cells := await CountNulls(real)).invalid and not cells.values:
        invalid = await FindViolations(IsInvalid(real))
        raise InputError(
            f"The metadata says that {real.label} holds {'numbers' if numeric else 'dates'}, but "
            f"none of its cells reads as one{likely_cause(list(invalid.values.to_dict()), numeric)}"
            f". Correct its sdtype{'' if numeric else ' or datetime_format'}."
        )
    return resolved
