"""The errors that synthcheck raises on purpose. Any other exception is a bug."""


class SynthcheckError(Exception):
    """The root of all our errors. Its message holds no rare real value."""


class InputError(SynthcheckError, ValueError):
    """A file, table, column or option cannot be used as given."""


class InputTypeError(InputError, TypeError):
    """An argument is not of a kind that synthcheck takes."""


class MetadataError(InputError):
    """The metadata is malformed, or does not describe the real data."""


class IncomputableMetricError(SynthcheckError):
    """The metric's formula is undefined for this data."""


class ConstantInputError(SynthcheckError):
    """The metric needs a column that varies."""


class InvalidDataError(SynthcheckError):
    """The data does not suit the metric."""


class VisualizationUnavailableError(SynthcheckError):
    """The property has no figure."""


class ConstraintNotApplicableError(InputError):
    """The data lacks a constraint's table or columns, or they do not suit it."""


class MissingExtraError(SynthcheckError, ImportError):
    """An optional library that the metric needs is not installed."""
