"""Results for people and for other programs. Nothing here sees the data."""
