"""ReferentialIntegrity."""

from synthcheck.column_pairs.base import LinkMetric
from synthcheck.dataset.database import StoredLink
from synthcheck.findings.diagnosis import Context, Diagnosis, Score, require_rows
from synthcheck.findings.faults import explain_faults
from synthcheck.summaries.keys.links import Referencing
from synthcheck.summaries.rows.predicates import IsOrphan


class ReferentialIntegrity(LinkMetric):
    """The share of synthetic foreign keys that name a synthetic parent. The best score is 1.

    Missing foreign keys are left out if the real data has any, and are orphans otherwise.

    >>> ReferentialIntegrity.compute(([1, 2], [1, None]), ([1, 2], [1, 9, None, None]))
    0.5
    """

    area = "validity"

    @staticmethod
    async def measure(real: StoredLink, synthetic: StoredLink) -> Score:
        link = await synthetic.read()
        found = await Referencing(link)
        require_rows(found.rows)
        nullable = bool(found.blank and (await Referencing(await real.read())).blank)
        failed = found.orphans + (0 if nullable else found.blank)
        judged = found.rows - found.blank if nullable else found.rows

        async def explain(context: Context) -> Diagnosis:
            real_test = IsOrphan(await real.read(), nullable=True) if failed else None
            fault = (
                "is an orphan: its key names no parent",
                "are orphans: their keys name no parent",
            )
            fine = "Every foreign key names a parent."
            return await explain_faults(failed, IsOrphan(link, nullable), real_test, fault, fine)(
                context
            )

        return Score((judged - failed) / judged if judged else 1.0, explain=explain)
