"""Reading columns that are to be compared, so that they hold values of one type.

The first column leads: it is the real one, or a parent key.
"""

from synthcheck.dataset.common import Markers, Settled, comparable, flat_kinds, for_parsing
from synthcheck.dataset.continuous import as_continuous
from synthcheck.dataset.discrete import KEY, as_discrete, as_key, as_link
from synthcheck.dataset.strays import likely_cause
from synthcheck.errors import InputError
from synthcheck.metadata import ColumnSpec
from synthcheck.sources.column import Kind
from synthcheck.sources.table import Key
from synthcheck.summaries.census import Census
from synthcheck.summaries.offences import Offenders
from synthcheck.summaries.rows import IsStray

__all__ = [
    "KEY",
    "Markers",
    "Settled",
    "as_continuous",
    "as_discrete",
    "as_key",
    "as_link",
    "comparable",
    "flat_kinds",
    "for_parsing",
    "settle",
]


async def settle(stored: Key, spec: ColumnSpec, markers: Markers) -> Settled:
    """Read columns as their sdtype says."""
    if not spec.continuous:
        return await as_discrete(stored, spec, markers)
    numeric = spec.sdtype == "numerical"
    kind: Kind = "number" if numeric else "datetime"
    settled = await as_continuous(stored, kind, spec.datetime_format, markers)
    real = settled.fields[0]
    parsed = real.reading.spelling or real.reading.kind
    if parsed and (cells := await Census(real)).strays and not cells.values:
        strays = await Offenders(IsStray(real))
        raise InputError(
            f"The metadata says that {real.label} holds {'numbers' if numeric else 'dates'}, but "
            f"none of its cells reads as one{likely_cause(list(strays.values.to_dict()), numeric)}"
            f". Correct its sdtype{'' if numeric else ' or datetime_format'}."
        )
    return settled
