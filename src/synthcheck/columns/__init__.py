"""Columns in logical types, their encoding and parsing, and the tables that hold them."""
