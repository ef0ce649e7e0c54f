"""The checks for copied records."""

from synthcheck.reports.properties.base import Property

PRIVACY: tuple[Property, ...] = ()
