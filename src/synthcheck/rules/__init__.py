"""Rules that the real data never breaks, and the synthetic rows that do."""
