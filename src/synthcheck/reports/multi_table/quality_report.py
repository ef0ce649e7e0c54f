from synthcheck.reports import quality_report


class QualityReport(quality_report.QualityReport):
    """The Quality Report that lists the properties of relationships even for one table."""

    _always_relational = True
