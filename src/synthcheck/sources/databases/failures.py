"""Errors for a database that cannot be read.

A driver's message may quote the password, or a cell. So it is only searched, and never passed on.
"""

import importlib
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from synthcheck.errors import InputError, MissingExtraError, SynthcheckError

CAUSES = {
    r"no password supplied": "the server asks for a password. Put it in the URL, or in PGPASSWORD",
    r"authentication failed|access denied for user .*using password|login failed|ora-01017": (
        "the user name or the password is wrong. In a URL, percent-encode special characters"
    ),
    r"role .* does not exist": "the server has no such user",
    r"pg_hba\.conf": "the server does not admit this user from this machine (see pg_hba.conf)",
    r"database .* does not exist|unknown database": "the server has no database of that name",
    r"percent-encoded|invalid (uri|integer|port|connection option)|in uri": (
        "its URL is malformed. Percent-encode special characters, such as %40 for @"
    ),
    r"translate host name|resolve host|name or service not known|name resolution": (
        "its host name is unknown. In a password, percent-encode special characters, such as %40 "
        "for @"
    ),
    r"connection refused|can't connect|is the server running|timeout expired": (
        "no server answers there. Check the host and the port"
    ),
    r"server closed|terminating connection|lost connection|no connection to": (
        "the connection was lost"
    ),
    r"\bssl\b|certificate": "no encrypted connection could be agreed on. Check the SSL settings",
    r"read.only transaction": "reading it would write to the database, which is not allowed",
    r"statement timeout": "the server's time limit for a statement ran out",
    r"disabled by configuration": (
        "it is a view of something outside the file. To allow that, pass a connection in Python"
    ),
    r"permission denied|access denied|command denied|unable to open database": (
        "permission is denied"
    ),
    r"already attached": "this process has it open already. Pass that connection instead",
    r"is locked|set lock": "another process has locked it for writing. Try again when it is done",
    r"transaction is aborted": "the connection's transaction has failed. Roll it back first",
    r"closed (database|connection)|connection.* closed": "the connection is closed",
    r"same thread": "the connection belongs to another thread",
    r"could not decode": "it holds text that is not UTF-8",
    r"not a database|not a valid duckdb|malformed|corrupt|could not read (enough|all) bytes": (
        "it is cut short, corrupt, encrypted or in another format"
    ),
    r"no such (table|column|function|module)|catalog error": (
        "it refers to a table, a column or a function that is not there"
    ),
    r"out of memory": "the database ran out of memory",
}
DRIVER_ERRORS = {"Error", "SQLAlchemyError", "ArrowException", "OSError"}
"""Names of base classes. DB-API has every driver call its own `Error`."""


def driver(module: str, needed_for: str) -> Any:
    """Import a module of the extra `sql`."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise MissingExtraError(
            f"Reading {needed_for} needs the extra 'sql': pip install 'synthcheck[sql]'"
        ) from None


@contextmanager
def explained(label: str) -> Iterator[None]:
    """Turn a driver's failure into an error that names its cause."""
    try:
        try:
            yield
        except Exception as error:
            if DRIVER_ERRORS.isdisjoint(base.__name__ for base in type(error).__mro__):
                raise
            raise InputError(f"Cannot read {label}: {_cause(error)}.") from None
    except SynthcheckError as error:
        error.__context__ = None  # Error trackers report even a suppressed context.
        raise


def _cause(error: Exception) -> str:
    error = getattr(error, "orig", None) or error  # SQLAlchemy's wrapper also quotes the query.
    message = str(error).lower()
    if isinstance(error, OSError) and re.search("no space|quota|too large", message):
        return (
            f"there is no room for its copy in {tempfile.gettempdir()}. "
            "Free some space, or set TMPDIR to a folder on a larger disk"
        )
    for pattern, cause in CAUSES.items():
        if re.search(pattern, message):
            return cause
    state = getattr(error, "sqlstate", None) or getattr(error, "sqlite_errorname", None)
    return (
        f"its driver raised {type(error).__name__}{f' ({state})' if state else ''}. The message is "
        "withheld, as it may quote a password or a cell; the database's own client will show it"
    )
