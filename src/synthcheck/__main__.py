"""`python -m synthcheck`."""

from synthcheck.cli import process

process()
