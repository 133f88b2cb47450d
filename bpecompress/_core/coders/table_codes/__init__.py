"""Symbols of a table that was learned beforehand, and repeats: docs/format.md, "Table codes"."""
