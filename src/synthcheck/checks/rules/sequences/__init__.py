"""Rules that tie a row to the others of its sequence, learned from the real sequences."""
