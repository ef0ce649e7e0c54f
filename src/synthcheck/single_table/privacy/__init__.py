"""Metrics of how much one synthetic table gives away."""

from synthcheck.single_table.privacy.base import CategoricalPrivacyMetric, NumericalPrivacyMetric
from synthcheck.single_table.privacy.cap import (
    CategoricalCAP,
    CategoricalGeneralizedCAP,
    CategoricalZeroCAP,
)
from synthcheck.single_table.privacy.categorical_sklearn import (
    CategoricalKNN,
    CategoricalNB,
    CategoricalRF,
    CategoricalSVM,
)
from synthcheck.single_table.privacy.dcr_baseline_protection import DCRBaselineProtection
from synthcheck.single_table.privacy.dcr_overfitting_protection import DCROverfittingProtection
from synthcheck.single_table.privacy.disclosure_protection import (
    DisclosureProtection,
    DisclosureProtectionEstimate,
)
from synthcheck.single_table.privacy.ensemble import CategoricalEnsemble
from synthcheck.single_table.privacy.numerical_sklearn import (
    NumericalLR,
    NumericalMLP,
    NumericalSVR,
)
from synthcheck.single_table.privacy.radius_nearest_neighbor import NumericalRadiusNearestNeighbor

__all__ = [
    "CategoricalCAP",
    "CategoricalEnsemble",
    "CategoricalGeneralizedCAP",
    "CategoricalKNN",
    "CategoricalNB",
    "CategoricalPrivacyMetric",
    "CategoricalRF",
    "CategoricalSVM",
    "CategoricalZeroCAP",
    "DCRBaselineProtection",
    "DCROverfittingProtection",
    "DisclosureProtection",
    "DisclosureProtectionEstimate",
    "NumericalLR",
    "NumericalMLP",
    "NumericalPrivacyMetric",
    "NumericalRadiusNearestNeighbor",
    "NumericalSVR",
]
