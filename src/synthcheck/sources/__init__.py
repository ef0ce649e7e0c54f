"""Opens paths, URLs and frames as tables. Only this package knows file formats."""
