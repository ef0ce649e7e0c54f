"""Inferred metadata, for the user to edit and pass back."""

from typing import Any

from synthcheck.dataset import binding
from synthcheck.dataset.infer import date_format
from synthcheck.dataset.names import named_fields
from synthcheck.engine import run
from synthcheck.evaluation.options import Missing, as_tuple
from synthcheck.sources.files import FileOptions
from synthcheck.sources.opening import open_database


def infer_metadata(
    real: Any, *, missing: Missing = None, encoding: str | None = None
) -> dict[str, Any]:
    """Give what `evaluate` would assume about the real data, in SDV's format. It holds no value."""
    tables = open_database(real, "real", FileOptions(encoding))
    markers = None if missing is None else as_tuple(missing)

    async def work() -> dict[str, Any]:
        metadata, _ = await binding.infer_metadata(tuple(tables.items()), markers)
        content = metadata.to_dict()
        for name, table in content["tables"].items():
            fields = named_fields(tables[name])
            for column, spec in table["columns"].items():
                if spec["sdtype"] == "datetime" and (
                    format_ := await date_format(fields[column], markers)
                ):
                    spec["datetime_format"] = format_
        return content

    return run(work())
