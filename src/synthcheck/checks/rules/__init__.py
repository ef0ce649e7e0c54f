"""Is every row possible? These rules are learned from the real data."""
