"""Where temporary files go: a private folder that is removed when the process ends."""

import tempfile
from functools import cache
from pathlib import Path


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="synthcheck-", ignore_cleanup_errors=True)


def scratch_folder() -> Path:
    """Give this process's folder, inside the system's temporary one (TMPDIR)."""
    return Path(_folder().name)
