"""The constraints' error, at SDMetrics' path."""

from synthcheck.errors import ConstraintNotApplicableError as ConstraintNotApplicableError
