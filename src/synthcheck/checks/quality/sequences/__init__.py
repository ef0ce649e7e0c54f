"""Are the sequences like the real ones? Chance is judged by sequence, never by row."""
