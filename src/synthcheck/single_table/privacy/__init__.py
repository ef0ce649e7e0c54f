"""Metrics of how much one synthetic table gives away."""

from synthcheck.single_table.privacy.dcr_baseline_protection import DCRBaselineProtection
from synthcheck.single_table.privacy.dcr_overfitting_protection import DCROverfittingProtection
from synthcheck.single_table.privacy.disclosure_protection import (
    DisclosureProtection,
    DisclosureProtectionEstimate,
)

__all__ = [
    "DCRBaselineProtection",
    "DCROverfittingProtection",
    "DisclosureProtection",
    "DisclosureProtectionEstimate",
]
