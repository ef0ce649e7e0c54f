"""SDV's metadata as frozen, validated objects. One table is a database of one."""

from synthcheck.metadata.model import ColumnSpec, Metadata, Name, Relationship, TableSpec
from synthcheck.metadata.parse import parse_metadata

__all__ = ["ColumnSpec", "Metadata", "Name", "Relationship", "TableSpec", "parse_metadata"]
