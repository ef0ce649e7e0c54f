"""Anything that a user hands us becomes a table of columns in logical types.

Only this package knows pandas' dtypes and file formats.
"""
