"""The warning classes, under the names that SDMetrics gives them."""


class SDMetricsWarning(RuntimeWarning):
    """The root of our warnings."""


class ConstantInputWarning(SDMetricsWarning):
    """A score is undefined because the real values are all equal."""
