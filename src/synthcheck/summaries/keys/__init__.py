"""Uniqueness of keys, and joins on foreign keys."""
