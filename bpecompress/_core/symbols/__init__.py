"""Spelling out rules, and the loops that expand codes into their symbols."""
