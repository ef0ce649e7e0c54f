from synthcheck.checks.quality.cardinality import cardinality_shape_similarity
from synthcheck.multi_table.base import RelationshipAverage


class CardinalityShapeSimilarity(RelationshipAverage):
    """The KSComplement of the number of children for each parent, averaged over relationships.

    The best score is 1. A parent may have no children; orphans are left out.

    >>> from synthcheck import load_demo
    >>> real, _, metadata = load_demo("multi_table")
    >>> CardinalityShapeSimilarity.compute(real, real, metadata)
    1.0
    """

    measure = staticmethod(cardinality_shape_similarity)
