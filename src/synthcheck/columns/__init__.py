"""Columns in logical types, the fields that name them, and the batches in which rows are seen."""
