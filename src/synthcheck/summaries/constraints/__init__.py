"""Ways in which a row can break a declared constraint, beyond those that learned rules share."""
