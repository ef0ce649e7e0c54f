"""`python -m synthcheck`."""

from synthcheck.cli import main

main()
