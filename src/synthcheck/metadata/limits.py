"""The sizes past which an input is refused. Each is well above what real tables need."""

MOST_COLUMNS = 20_000
MOST_PAIRED_COLUMNS = 1024
"""Columns of a table in the areas that look at every pair of them."""
LONGEST_LINE = 1 << 24
"""Characters in a line of a text file."""
MOST_SHEET_CELLS = 25_000_000
"""Cells in the rectangle that a sheet uses, all of which its reader holds in memory."""
LARGEST_SETTINGS = 1 << 25
"""Bytes in a file of metadata or constraints."""
