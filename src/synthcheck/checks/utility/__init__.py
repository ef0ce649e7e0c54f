"""Would an analysis or a model give the same answers? See docs/utility.md."""
