"""The constraints' own error."""

from synthcheck.errors import InputError


class ConstraintNotApplicableError(InputError):
    """The data lacks a constraint's table or columns, or they do not suit it."""
