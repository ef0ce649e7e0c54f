"""Real and synthetic tables side by side: which columns correspond, and how each is read."""
