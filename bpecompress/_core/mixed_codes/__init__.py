"""Blocks of rules and repeats, in pieces and lanes."""
