"""OneHotEncoding, at SDMetrics' path."""

from synthcheck.checks.constraints.numbers import OneHotEncoding as OneHotEncoding
