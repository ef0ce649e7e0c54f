"""One reader for each kind of file. `sources.files` chooses among them."""
