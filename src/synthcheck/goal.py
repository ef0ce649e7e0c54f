"""Which way a metric's score is better."""

from enum import Enum


class Goal(Enum):
    """Whether a high or a low score is the good one."""

    IGNORE = "ignore"
    MAXIMIZE = "maximize"
    MINIMIZE = "minimize"
