"""The command: arguments, output and exit status."""

from synthcheck.cli.app import main

__all__ = ["main"]
