"""SelfReferentialHierarchy, at SDMetrics' path."""

from synthcheck.checks.constraints.groups import (
    SelfReferentialHierarchy as SelfReferentialHierarchy,
)
